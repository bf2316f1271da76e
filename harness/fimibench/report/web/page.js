// @ts-check
// The controls of a page: its theme, its choices, the tips of its figures, and its tables.
// Users' text is only ever read from the page and written back with `textContent`.
"use strict";

const FIRST_ROWS = 15; // A longer table shows only this many rows until the reader asks for all.
const TIP_REACH = 24; // in pixels, from the pointer to the nearest point
const TIP_OVERLAP = 4; // Points this close to the nearest one share its tip.
const MOST_TIPS = 6;

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function all(parent, selector, type) {
  const found = [...parent.querySelectorAll(selector)];
  return found.flatMap((element) => (element instanceof type ? [element] : []));
}

/** @param {ParentNode} parent @param {string} selector */
function one(parent, selector) {
  return all(parent, selector, HTMLElement)[0];
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  const button = one(document, "#the_theme");
  if (button) button.textContent = isDark ? "Light" : "Dark";
}

function isDark() {
  return document.documentElement.dataset.theme === "dark";
}

/** Sorts, filters and shortens the rows of one table. */
class TableView {
  /** @param {HTMLElement} box */
  constructor(box) {
    this.box = box;
    this.headings = all(box, "th", HTMLTableCellElement);
    this.rows = all(box, "tbody tr", HTMLTableRowElement);
    this.showsAll = false;
    /** @type {(element: Element) => boolean} */
    this.isChosen = () => true;
    box.addEventListener("input", () => this.update());
    one(box, ".more").addEventListener("click", () => {
      this.showsAll = !this.showsAll;
      this.update();
      if (!this.showsAll) box.scrollIntoView({ block: "nearest" });
    });
    for (const heading of this.headings) {
      heading.addEventListener("click", () => this.sortBy(heading));
    }
  }

  /** Failures and blanks stay below the numbers. @param {HTMLTableCellElement} heading */
  sortBy(heading) {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of this.headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const collator = new Intl.Collator("en", { numeric: true });
    this.rows.sort((first, second) => {
      const [a, b] = [first.cells[heading.cellIndex], second.cells[heading.cellIndex]];
      const [x, y] = [a.dataset.value, b.dataset.value];
      if (x && y) return sign * (Number(x) - Number(y));
      if (x || y) return x ? -1 : 1;
      return sign * collator.compare(a.textContent ?? "", b.textContent ?? "");
    });
    one(this.box, "tbody").append(...this.rows);
    this.update();
  }

  update() {
    const query = all(this.box, "input", HTMLInputElement)[0]?.value ?? "";
    const column = all(this.box, "select", HTMLSelectElement)[0]?.value;
    const terms = query.toLowerCase().match(/[<>]=?\s*[\d.,]+(e-?\d+)?(?!\S)|\S+/g) ?? [];
    const tagged = this.headings.filter((heading) => heading.dataset.tags);
    let shown = 0;
    for (const row of this.rows) {
      for (const heading of tagged) row.cells[heading.cellIndex].hidden = heading.hidden;
      const cells = column ? [row.cells[Number(column)]] : [...row.cells];
      const passes = terms.every((term) => cells.some((cell) => matches(cell, term)));
      row.hidden = !(passes && this.isChosen(row));
      if (!row.hidden) shown += 1;
      row.classList.toggle("beyond", !this.showsAll && shown > FIRST_ROWS);
    }
    const total = this.rows.length;
    one(this.box, ".count").textContent = shown < total ? `${shown} of ${total} rows match.` : "";
    const more = one(this.box, ".more");
    more.hidden = shown <= FIRST_ROWS;
    more.textContent = this.showsAll ? "Show fewer rows" : `Show all ${shown} rows`;
  }
}

/**
 * Whether a cell contains a word, or has a number that meets a bound such as ">10".
 * @param {HTMLTableCellElement} cell
 * @param {string} term
 */
function matches(cell, term) {
  const [, sign, orEqual, number] = term.match(/^([<>])(=?)\s*([\d.,]+(e-?\d+)?)$/) ?? [];
  if (!sign) return (cell.textContent ?? "").toLowerCase().includes(term);
  const difference = Number(cell.dataset.value) - Number(number.replaceAll(",", ""));
  return (sign === ">" ? difference > 0 : difference < 0) || (orEqual !== "" && difference === 0);
}

/**
 * Show what the check boxes choose. A tag is "choice.value", and an element is hidden if, for some
 * choice, all of its values are unchecked.
 * @param {TableView[]} tables
 */
function applyChoices(tables) {
  const boxes = all(document, ".choice input", HTMLInputElement);
  const unchecked = new Set(boxes.filter((box) => !box.checked).map((box) => box.value));
  /** @param {Element} element */
  const isChosen = (element) => {
    const tags = (element.getAttribute("data-tags") ?? "").split(" ");
    const kept = new Set(tags.filter((tag) => !unchecked.has(tag)).map((tag) => parseInt(tag)));
    return tags.every((tag) => kept.has(parseInt(tag)));
  };
  for (const element of all(document, "[data-tags]:not(tr)", Element)) {
    element.toggleAttribute("hidden", !isChosen(element));
  }
  for (const table of tables) {
    table.isChosen = isChosen;
    table.update();
  }
  for (const part of all(document, "section, article", HTMLElement)) {
    part.hidden = !part.querySelector("figure:not([hidden]), .table:not([hidden])");
    one(document, `nav a[href="#${part.id}"]`).hidden = part.hidden;
  }
  for (const choice of all(document, ".choice", HTMLElement)) {
    const counts = ["input:checked", "input"].map((each) => choice.querySelectorAll(each).length);
    one(choice, ".count").textContent = counts.join("/");
  }
  const hidden = boxes.filter((box) => box.defaultChecked && !box.checked);
  const names = hidden.map((box) => box.parentElement?.textContent?.trim()).join(", ");
  const notice = one(document, "#the_hidden");
  notice.hidden = hidden.length === 0;
  notice.textContent = `Hidden below: ${names}. Findings, ranks and means still include them.`;
}

/** Show the values of the points nearest to the pointer, or hide them. @param {MouseEvent} event */
function showTip(event) {
  const tip = one(document, "#the_tip");
  for (const point of all(document, "circle.near", Element)) point.classList.remove("near");
  const svg = event.target instanceof Element ? event.target.closest("figure svg") : null;
  const points = (svg ? all(svg, ".tips circle:not([hidden])", SVGElement) : []).map((point) => {
    const { x, y, width, height } = point.getBoundingClientRect();
    const distance = Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
    return { point, distance };
  });
  points.sort((a, b) => a.distance - b.distance);
  tip.hidden = !(points[0]?.distance <= TIP_REACH);
  if (tip.hidden) return;

  const near = points.filter(({ distance }) => distance <= points[0].distance + TIP_OVERLAP);
  tip.replaceChildren();
  for (const { point } of near.slice(0, MOST_TIPS)) {
    point.classList.add("near");
    tip.appendChild(document.createElement("div")).textContent = point.dataset.tip ?? "";
  }
  if (near.length > MOST_TIPS) tip.append(`and ${near.length - MOST_TIPS} more`);
  const gap = 14;
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  const fitsBelow = event.clientY + gap + tip.offsetHeight < innerHeight;
  const top = fitsBelow ? event.clientY + gap : event.clientY - gap - tip.offsetHeight;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + gap, room))}px`;
  tip.style.top = `${Math.max(0, top)}px`;
}

/** Point a figure's link at the figure as it is now shown. @param {HTMLAnchorElement} link */
function prepareDownload(link) {
  const copy = link.closest("figure")?.querySelector("svg")?.cloneNode(true);
  if (!(copy instanceof SVGElement)) return;
  copy.querySelector(".tips")?.remove();
  // A hidden group may define a marker that other groups use, so it has to stay.
  for (const group of all(copy, "[hidden]", Element)) group.setAttribute("display", "none");
  const text = new XMLSerializer().serializeToString(copy);
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
}

/** @param {(menu: HTMLDetailsElement) => boolean} shouldClose */
function closeMenus(shouldClose) {
  for (const menu of all(document, "header details", HTMLDetailsElement)) {
    if (shouldClose(menu)) menu.open = false;
  }
}

function start() {
  setTheme(isDark());
  one(document, "#the_theme").addEventListener("click", () => setTheme(!isDark()));

  const tables = all(document, ".table", HTMLElement).map((box) => new TableView(box));
  for (const choice of all(document, ".choice", HTMLElement)) {
    choice.addEventListener("change", () => applyChoices(tables));
    for (const button of all(choice, "button", HTMLButtonElement)) {
      button.addEventListener("click", () => {
        for (const box of all(choice, "input", HTMLInputElement)) {
          box.checked = button.value === "all";
        }
        applyChoices(tables);
      });
    }
  }
  applyChoices(tables);

  for (const link of all(document, "a.save", HTMLAnchorElement)) {
    link.addEventListener("click", () => prepareDownload(link));
    link.addEventListener("contextmenu", () => prepareDownload(link));
  }
  addEventListener("pointermove", showTip);
  addEventListener("click", showTip); // A finger does not hover.
  addEventListener("scroll", () => (one(document, "#the_tip").hidden = true), true);
  addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    closeMenus((menu) => target.closest("a") !== null || !menu.contains(target));
  });
  addEventListener("keydown", ({ key }) => closeMenus(() => key === "Escape"));
}

// The theme is set before the page is drawn, so that it does not flash white.
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
setTheme(prefersDark.matches);
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
addEventListener("DOMContentLoaded", start);
