// Lists the named runs that ran a line.
"use strict";

/**
 * Each digit of a set stands for four runs.
 * @param {HTMLElement} details @returns {void}
 */
function listRuns(details) {
    const set = String(/** @type {Element} */ (document.getElementById("sets")).textContent).split(" ")[Number(details.dataset.set)];
    /** @type {string[]} */
    const names = Reflect.get(window, "namedRuns").names;
    for (const name of names.filter((unused, i) => parseInt(set[i >> 2], 16) >> (i & 3) & 1).sort())
        details.appendChild(document.createElement("p")).textContent = name;
}

document.addEventListener("click", event => {
    const details = /** @type {Element} */ (event.target).closest("[data-set]");
    if (details instanceof HTMLElement && details.children.length === 1) listRuns(details);
});
