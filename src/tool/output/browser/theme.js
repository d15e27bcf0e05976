// Chooses light or dark colours, and remembers the choice.
"use strict";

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

const rootClasses = document.documentElement.classList;
rootClasses.add("scripted");
rootClasses.toggle("dark", storedTheme() ? storedTheme() === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
document.addEventListener("click", event => {
    if (/** @type {Element} */ (event.target).closest("#theme")) storedTheme(rootClasses.toggle("dark") ? "dark" : "light");
});
