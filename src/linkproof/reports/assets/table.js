// Draws each .data-table from the JSON inside it. Only one page of rows is ever in the document.
"use strict";

const MOST_PRINTED = 2000;
const MOST_CHOICES = 200;
const language = document.documentElement.lang;
const collator = new Intl.Collator(language, { numeric: true });
const numbers = new Intl.NumberFormat(language);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function fill(sentence, values) {
  return sentence.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

// Direction overrides would let a page's text pass for something else.
function plain(text) {
  return String(text).replace(/[\u202a-\u202e\u2066-\u2069]/g, " ");
}

function readable(url) {
  return url.replace(/(?:%[89a-f][0-9a-f])+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}

function link(address, base, short) {
  const shown = plain(readable(address));
  const url = address.startsWith("/") ? base + address : address;
  if (!/^https?:\/\//i.test(url)) return shown;
  const text = short ? shown.replace(/^https?:\/\//i, "") : shown;
  return make("a", { href: url, title: shown, rel: "noreferrer nofollow", target: "_blank" }, text);
}

function listOf(value) {
  return value === null || value === "" ? [] : [value].flat();
}

function labelOf(field, value) {
  if (field.kind === "url") return readable(value);
  return field.codes && Object.hasOwn(field.codes, value) ? field.codes[value][0] : String(value);
}

function draw(field, value, base) {
  if (field.kind === "url") return link(value, base, true);
  if (field.kind === "number") return numbers.format(value);
  const text = plain(labelOf(field, value));
  if (!field.kind || field.kind === "text") return text;
  return make("span", { className: `${field.kind === "badge" ? "badge" : "tag"} ${field.codes?.[value]?.[1] ?? "muted"}` }, text);
}

class DataTable {
  constructor(root) {
    const data = JSON.parse(root.querySelector("script").textContent);
    Object.assign(this, data, { root, page: 0, sorted: null, opened: new Set(), menus: new Map() });
    this.fields.forEach((field, index) => (field.index = index));
    this.shown = this.fields.filter((field) => field.show !== "never");
    this.expandable = this.records.some(([, details]) => details.length);
    this.ordered = this.records;
    this.body = make("tbody");
    const table = make("table", {}, make("thead", {}, this.headings()), this.body);
    root.replaceChildren(this.toolbar(), make("div", { className: "scroll" }, table), this.pager());
    this.filter();
    addEventListener("beforeprint", () => this.show(0, MOST_PRINTED));
    addEventListener("afterprint", () => this.turn(this.page));
  }

  toolbar() {
    const { search, clear } = this.words;
    this.search = make("input", { type: "search", placeholder: search, ariaLabel: search, oninput: () => this.filter() });
    this.clear = make("button", { type: "button", onclick: () => this.only() }, clear);
    const menus = this.fields.filter((field) => field.filter).map((field) => this.menu(field));
    return make("div", { className: "toolbar" }, this.search, ...menus, this.clear);
  }

  menu(field) {
    const counts = new Map(Object.keys(field.codes ?? {}).map((code) => [code, 0]));
    for (const [cells] of this.records) {
      for (const value of listOf(cells[field.index])) counts.set(String(value), (counts.get(String(value)) ?? 0) + 1);
    }
    const present = [...counts].filter(([, count]) => count);
    if (!field.codes) present.sort((a, b) => b[1] - a[1]);
    const options = present
      .slice(0, field.codes ? undefined : MOST_CHOICES)
      .map(([value, count]) => new Option(`${plain(labelOf(field, value))} (${numbers.format(count)})`, value));
    const properties = { ariaLabel: field.label, hidden: !options.length, onchange: () => this.filter() };
    const menu = make("select", properties, new Option(fill(this.words.all, { column: field.label }), ""), ...options);
    this.menus.set(field, menu);
    return menu;
  }

  headings() {
    const row = make("tr", {}, ...(this.expandable ? [make("td", { className: "opener" })] : []));
    for (const field of this.shown) {
      const button = make("button", { type: "button", onclick: () => this.sort(field) }, field.label);
      row.append((field.heading = make("th", { scope: "col", className: this.classOf(field) }, button)));
    }
    return row;
  }

  pager() {
    const step = (label, by) => make("button", { type: "button", onclick: () => this.step(by) }, label);
    this.range = make("span", { role: "status" });
    this.previous = step(this.words.previous, -1);
    this.next = step(this.words.next, 1);
    return make("div", { className: "pager" }, this.range, this.previous, this.next);
  }

  classOf(field) {
    return `is-${field.kind ?? "text"}${field.show === "wide" ? " wide" : ""}`;
  }

  sort(field) {
    const descending = field.heading.ariaSort === "ascending";
    for (const other of this.shown) other.heading.ariaSort = null;
    field.heading.ariaSort = descending ? "descending" : "ascending";
    // Distinct values are compared once, and rows by their rank: collating 50,000 rows pair by pair takes seconds.
    const keyOf = ([cells]) => listOf(cells[field.index])[0];
    const keys = this.records.map(keyOf);
    const distinct = [...new Set(keys)].filter((key) => key !== undefined);
    const codes = Object.keys(field.codes ?? {});
    if (field.kind === "number") distinct.sort((a, b) => a - b);
    else if (codes.length) distinct.sort((a, b) => codes.indexOf(a) - codes.indexOf(b));
    else distinct.sort(collator.compare);
    if (descending) distinct.reverse();
    const rank = new Map(distinct.map((key, place) => [key, place]));
    const ranks = keys.map((key) => rank.get(key) ?? distinct.length);
    this.ordered = [...keys.keys()].sort((a, b) => ranks[a] - ranks[b]).map((index) => this.records[index]);
    this.filter();
  }

  // Drops every filter, then applies this one if it is given.
  only(key, value) {
    this.search.value = "";
    for (const [field, menu] of this.menus) menu.value = field.key === key ? value : "";
    this.filter();
  }

  textOf(record) {
    const labels = () => this.fields.flatMap((field) => listOf(record[0][field.index]).map((value) => labelOf(field, value)));
    return (record.text ??= labels().join("\n").toLowerCase());
  }

  filter() {
    const words = readable(this.search.value).replaceAll(`${this.base}/`, "/").toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = [...this.menus].filter(([, menu]) => menu.value).map(([field, menu]) => [field.index, menu.value]);
    this.matching = this.ordered.filter(
      (record) =>
        chosen.every(([index, wanted]) => listOf(record[0][index]).some((value) => String(value) === wanted)) &&
        words.every((word) => this.textOf(record).includes(word)),
    );
    this.clear.hidden = !words.length && !chosen.length;
    this.turn(0);
  }

  step(by) {
    this.turn(this.page + by);
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  turn(page) {
    this.page = page;
    this.show(page * this.pageSize, this.pageSize);
  }

  show(first, count) {
    const total = this.matching.length;
    const last = Math.min(first + count, total);
    this.body.replaceChildren(...this.matching.slice(first, last).flatMap((record) => this.rows(record)));
    const [from, to, of] = [first + 1, last, total].map(numbers.format);
    this.range.textContent = total ? fill(this.words.range, { first: from, last: to, total: of }) : this.words.nothing;
    this.previous.disabled = first === 0;
    this.next.disabled = last === total;
    this.previous.hidden = this.next.hidden = total <= this.pageSize;
  }

  rows(record) {
    const [cells, details] = record;
    const cell = (field) =>
      make("td", { className: this.classOf(field) }, ...listOf(cells[field.index]).flatMap((value) => [draw(field, value, this.base), " "]));
    const row = make("tr", {}, ...this.shown.map(cell));
    if (this.expandable) row.prepend(make("td", { className: "opener" }));
    if (!details.length) return [row];
    let below = this.opened.has(record) ? this.details(details) : null;
    const button = make("button", { type: "button", ariaLabel: this.words.details, ariaExpanded: Boolean(below) });
    row.firstChild.append(button);
    row.className = "expandable";
    row.onclick = (event) => {
      if (event.target.closest("a") || (event.target !== button && String(getSelection()))) return;
      below?.remove();
      below = below ? null : this.details(details);
      if (below) row.after(below);
      this.opened[below ? "add" : "delete"](record);
      button.ariaExpanded = Boolean(below);
    };
    return below ? [row, below] : [row];
  }

  details(details) {
    const list = make("dl", { className: "facts" });
    for (const [label, text, url, code] of details) {
      const parts = [text && make("p", {}, plain(text)), url && make("p", {}, link(url, this.base)), code && make("code", {}, plain(code))];
      list.append(make("dt", {}, plain(label)), make("dd", {}, ...parts.filter(Boolean)));
    }
    return make("tr", { className: "details" }, make("td", { colSpan: this.shown.length + 1 }, list));
  }
}

const tables = new Map([...document.querySelectorAll(".data-table")].map((root) => [root.id, new DataTable(root)]));

document.addEventListener("click", (event) => {
  const { table, field, value } = event.target.closest("[data-table]")?.dataset ?? {};
  tables.get(table)?.only(field, value);
  tables.get(table)?.root.scrollIntoView();
});
