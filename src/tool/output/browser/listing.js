// Moves through a source. The later parts of a long one arrive as text, and become lines when needed.
"use strict";

/** @param {Element} part @returns {void} */
function unfold(part) {
    const text = part.querySelector("noscript");
    if (text) part.innerHTML = String(text.textContent);
}

/** @param {HTMLElement[]} parts @returns {void} */
function showTarget(parts) {
    const line = Number(location.hash.slice(2));
    const index = parts.filter(part => Number(part.dataset.first) <= line).length - 1;
    if (!location.hash.startsWith("#L") || index < 0 || document.querySelector(":target")) return;
    parts.slice(Math.max(index - 1, 0), index + 2).forEach(unfold);
    location.replace(location.hash);
}

/**
 * So that the browser's own search finds every line in the end.
 * @param {HTMLElement[]} waiting @returns {void}
 */
function unfoldGradually(waiting) {
    const part = waiting.shift();
    if (!part) return;
    unfold(part);
    setTimeout(() => unfoldGradually(waiting), 30);
}

/**
 * Each stop is the first of some missed lines that follow each other.
 * @param {HTMLElement[]} parts @param {number[]} stops @param {boolean} forward @returns {void}
 */
function jump(parts, stops, forward) {
    const here = Number(location.hash.slice(2)) || 0;
    const order = forward ? stops : [...stops].reverse();
    const stop = order.find(line => (forward ? line > here : line < here)) || order[0];
    if (!stop) return;
    parts.filter(part => Number(part.dataset.first) <= stop).slice(-1).forEach(unfold);
    location.replace("#L" + stop);
}

/** @param {HTMLElement} listing @returns {void} */
function setUpListing(listing) {
    const parts = Array.from(listing.querySelectorAll("section"));
    const stops = String(listing.dataset.stops).split(" ").map(Number).filter(Boolean);
    const nearness = new IntersectionObserver(entries => entries.forEach(entry => entry.isIntersecting && unfold(entry.target)),
        {rootMargin: "200% 0px"});
    const waiting = parts.filter(part => part.querySelector("noscript"));
    waiting.forEach(part => nearness.observe(part));
    setTimeout(() => unfoldGradually(waiting), 500);
    showTarget(parts);
    addEventListener("hashchange", () => showTarget(parts));
    document.addEventListener("click", event => {
        const button = /** @type {Element} */ (event.target).closest("#next, #previous");
        if (button) jump(parts, stops, button.id === "next");
    });
    document.addEventListener("keydown", event => {
        if (event.ctrlKey || event.metaKey || event.altKey) return;
        if (event.key === "n" || event.key === "p") jump(parts, stops, event.key === "n");
    });
}

document.addEventListener("DOMContentLoaded", () => {
    const listing = document.querySelector(".source");
    if (listing instanceof HTMLElement) setUpListing(listing);
});
