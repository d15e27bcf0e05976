// The pages can be read without this. It adds sorting, filtering, keys and the names of runs.
"use strict";

/** @typedef {{row: HTMLTableRowElement, path: string, children: Entry[]}} Entry */

/** @param {string} id @param {string} event @param {() => void} action @returns {void} */
function on(id, event, action) {
    const element = document.getElementById(id);
    if (element) element.addEventListener(event, action);
}

/**
 * Browsers may deny storage to a page from a file.
 * @param {string} [choice] @returns {string | null}
 */
function storedTheme(choice) {
    try {
        if (choice) localStorage.setItem("profcc-theme", choice);
        return localStorage.getItem("profcc-theme");
    } catch (denied) {
        return null;
    }
}

/** @param {HTMLTableElement} table @returns {Entry[]} */
function readTree(table) {
    /** @type {Entry[]} */
    const top = [];
    /** @type {Entry[]} */
    const parents = [];
    for (const row of Array.from(table.tBodies[0].rows)) {
        parents.length = Number(row.dataset.depth);
        const parent = parents[parents.length - 1];
        const entry = {row, path: (parent ? parent.path : "") + String(row.cells[0].textContent).toLowerCase(), children: []};
        (parent ? parent.children : top).push(entry);
        parents.push(entry);
    }
    return top;
}

/**
 * A filter looks into closed folders too. Returns whether any file matches.
 * @param {Entry[]} entries @param {string} filter @param {boolean} isOpen @returns {boolean}
 */
function showEntries(entries, filter, isOpen) {
    let found = false;
    for (const {row, path, children} of entries) {
        const opens = isOpen && row.querySelector("[aria-expanded=true]") !== null;
        const matches = children.length ? showEntries(children, filter, opens) : path.includes(filter);
        row.classList.toggle("shut", filter ? !matches : !isOpen);
        found = found || matches;
    }
    return found;
}

/**
 * Returns the rows in their new order.
 * @param {Entry[]} entries @param {number} column @param {number} sign @returns {Element[]}
 */
function sortEntries(entries, column, sign) {
    const shares = new Map(entries.map(entry => {
        const figures = entry.row.cells[column].querySelector("small");
        const [covered, total] = String(figures && figures.textContent).split("/").map(Number);
        return [entry, total ? covered / total : 2];
    }));
    entries.sort((one, other) => sign * (Number(shares.get(one)) - Number(shares.get(other)) || (one.path < other.path ? -1 : 1)));
    return entries.flatMap(entry => [entry.row, ...sortEntries(entry.children, column, sign)]);
}

/** @param {HTMLTableElement} table @returns {void} */
function setUpTree(table) {
    const entries = readTree(table);
    const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
    const show = () => showEntries(entries, filter.value.trim().toLowerCase(), true);
    filter.addEventListener("input", show);
    table.addEventListener("click", event => {
        const button = /** @type {Element} */ (event.target).closest("button");
        const heading = button && button.closest("th");
        if (!button || !heading) return;
        if (button.hasAttribute("aria-expanded")) {
            button.setAttribute("aria-expanded", String(button.getAttribute("aria-expanded") === "false"));
            show();
            return;
        }
        const descends = heading.getAttribute("aria-sort") === "ascending";
        table.querySelectorAll("[aria-sort]").forEach(other => other.removeAttribute("aria-sort"));
        heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
        const rows = sortEntries(entries, heading.cellIndex, descends ? -1 : 1);
        table.tBodies[0].textContent = "";
        rows.forEach(row => table.tBodies[0].appendChild(row));
    });
}

/**
 * Missed lines that follow each other are one stop.
 * @param {boolean} forward @returns {void}
 */
function jump(forward) {
    const stops = Array.from(document.querySelectorAll(".missed, .partial, .ran"))
        .filter((row, i, rows) => row.matches(".missed") && !(i && rows[i - 1].matches(".missed")))
        .map(row => Number(row.id.slice(1)));
    const here = Number(location.hash.slice(2)) || 0;
    if (!forward) stops.reverse();
    const stop = stops.find(line => (forward ? line > here : line < here)) || stops[0];
    if (stop) location.replace("#L" + stop);
}

/**
 * Each digit of a set stands for four runs.
 * @param {HTMLElement} details @returns {void}
 */
function listRuns(details) {
    const set = String(/** @type {Element} */ (document.getElementById("sets")).textContent).split(" ")[Number(details.dataset.set)];
    /** @type {string[]} */
    const names = Reflect.get(window, "namedRuns").names;
    for (const name of names.filter((unused, i) => parseInt(set[i >> 2], 16) >> (i & 3) & 1).sort())
        details.appendChild(document.createElement("div")).textContent = name;
}

/** @param {KeyboardEvent} event @returns {void} */
function onKey(event) {
    const filter = document.getElementById("filter");
    if (event.ctrlKey || event.metaKey || event.altKey || event.target === filter) return;
    if (event.key === "n" || event.key === "p") jump(event.key === "n");
    if (event.key === "/" && filter) {
        event.preventDefault();
        filter.focus();
    }
}

const root = document.documentElement.classList;
root.add("scripted");
root.toggle("dark", storedTheme() ? storedTheme() === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);

document.addEventListener("DOMContentLoaded", () => {
    const table = /** @type {HTMLTableElement} */ (document.querySelector("table"));
    if (table.matches(".tree")) setUpTree(table);
    on("theme", "click", () => storedTheme(root.toggle("dark") ? "dark" : "light"));
    on("next", "click", () => jump(true));
    on("previous", "click", () => jump(false));
    on("whole", "change", () => table.classList.toggle("whole"));
    document.addEventListener("keydown", onKey);
    table.addEventListener("click", event => {
        const details = /** @type {Element} */ (event.target).closest("[data-set]");
        if (details instanceof HTMLElement && details.children.length === 1) listRuns(details);
    });
});
