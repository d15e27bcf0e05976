// Sorts, filters and folds the index. The view is kept in the address, so going back restores it.
"use strict";

/** @typedef {{row: HTMLTableRowElement, path: string, children: Entry[]}} Entry */

/** @param {HTMLTableElement} table @returns {Entry[]} */
function readTree(table) {
    /** @type {Entry[]} */
    const top = [];
    /** @type {Entry[]} */
    const parents = [];
    for (const row of Array.from(table.tBodies[0].rows)) {
        parents.length = Number(row.dataset.depth);
        const parent = parents[parents.length - 1];
        const entry = {row, path: (parent ? parent.path : "") + row.cells[0].textContent, children: []};
        if (parent && row.matches(".file")) row.cells[0].dataset.folder = parent.path;
        (parent ? parent.children : top).push(entry);
        parents.push(entry);
    }
    return top;
}

/** @param {Entry[]} entries @returns {Entry[]} */
function allEntries(entries) {
    return entries.flatMap(entry => [entry, ...allEntries(entry.children)]);
}

/**
 * A filter looks into closed folders too. Returns whether any file matches.
 * @param {Entry[]} entries @param {string} filter @param {boolean} isOpen @returns {boolean}
 */
function showEntries(entries, filter, isOpen) {
    let found = false;
    for (const {row, path, children} of entries) {
        const opens = isOpen && row.querySelector("[aria-expanded=true]") !== null;
        const matches = children.length ? showEntries(children, filter, opens) : path.toLowerCase().includes(filter);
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
    const value = (/** @type {Entry} */ entry) => Number(entry.row.cells[column].dataset.value || 0);
    return [...entries].sort((one, other) => sign * (value(one) - value(other)) || (column ? 1 : sign) * (one.path < other.path ? -1 : 1))
        .flatMap(entry => [entry.row, ...sortEntries(entry.children, column, sign)]);
}

/** @param {HTMLTableElement} table @returns {void} */
function setUpTree(table) {
    const tree = readTree(table);
    const entries = allEntries(tree);
    const headings = Array.from(table.rows[0].cells);
    const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
    const flatButton = /** @type {HTMLElement} */ (document.getElementById("flat"));
    const view = new URLSearchParams(location.hash.slice(1));
    const shown = () => (view.has("flat") ? entries.filter(entry => !entry.children.length) : tree);
    const show = () => {
        showEntries(shown(), filter.value.trim().toLowerCase(), true);
        history.replaceState(null, "", view.toString() ? "#" + view : location.pathname);
    };
    const arrange = () => {
        const column = Math.min(Math.abs(Math.trunc(Number(view.get("sort")))) || 0, headings.length - 1);
        const rows = document.createDocumentFragment();
        headings.forEach(heading => heading.removeAttribute("aria-sort"));
        if (view.has("sort")) headings[column].setAttribute("aria-sort", view.has("down") ? "descending" : "ascending");
        table.classList.toggle("flat", view.has("flat"));
        flatButton.setAttribute("aria-pressed", String(view.has("flat")));
        table.tBodies[0].textContent = "";
        sortEntries(shown(), column, view.has("down") ? -1 : 1).forEach(row => rows.appendChild(row));
        table.tBodies[0].appendChild(rows);
    };
    const set = (/** @type {string} */ key, /** @type {string | false} */ value) => (value ? view.set(key, value) : view.delete(key));
    const sortBy = (/** @type {HTMLTableCellElement} */ heading, /** @type {boolean} */ descends) => {
        set("sort", String(heading.cellIndex));
        set("down", descends && "1");
        arrange();
    };
    const fold = (/** @type {Element} */ button) => button.setAttribute("aria-expanded", String(button.getAttribute("aria-expanded") === "false"));

    for (const {row, path, children} of entries) {
        const button = row.querySelector("button");
        if (!children.length || !button) continue;
        if (view.has("/" + path)) fold(button);
        button.addEventListener("click", () => {
            fold(button);
            set("/" + path, !view.has("/" + path) && "1");
            show();
        });
    }
    for (const heading of headings) {
        heading.addEventListener("click", () => {
            const order = heading.getAttribute("aria-sort");
            sortBy(heading, order ? order === "ascending" : heading.id === "missed");
            show();
        });
    }
    flatButton.addEventListener("click", () => {
        set("flat", !view.has("flat") && "1");
        sortBy(/** @type {HTMLTableCellElement} */ (document.getElementById("missed")), true);
        show();
    });
    filter.addEventListener("input", () => {
        set("filter", filter.value);
        show();
    });
    document.addEventListener("keydown", event => {
        if (event.key !== "/" || event.target === filter || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        filter.focus();
    });
    filter.value = view.get("filter") || "";
    if (view.has("sort") || view.has("flat")) arrange();
    if (view.toString()) show();
}

document.addEventListener("DOMContentLoaded", () => {
    const table = document.querySelector("table.tree");
    if (table instanceof HTMLTableElement) setUpTree(table);
});
