// A sortable table that makes elements only for the rows in sight.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string | undefined} key what it sorts by; undefined goes last
 * @property {(row: Row, room: number) => Content | Content[]} cell gets the pixels that a name may have
 * @property {number} [width] the least, in pixels
 */

/**
 * @template Row
 * @typedef {object} TableOwner
 * @property {() => void} sorted the order has changed, so the rows must be set again
 * @property {(row: Row, event?: MouseEvent) => void} chosen by a click or a key
 * @property {(row: Row) => boolean} isChosen
 * @property {(row: Row, shown: HTMLElement) => void} [decorate]
 */

const ROW_HEIGHT = 28;
/** In pixels: the padding of a name's cell, and its dot. */
const AROUND_NAME = 44;
/** Browsers clamp taller elements, so past this a scrolled pixel stands for more than one. */
const TALLEST_EXTENT = 8e6;
const NAME_ORDER = new Intl.Collator("en", { numeric: true });

/** @template Row */
class Table {
  /** @type {Row[]} */
  rows = [];
  /** @type {Column<Row>[]} */
  #columns = [];
  /** @type {{index: number, descending: boolean} | null} */
  #order = null;
  #head = withAttributes(element("div", "row"), { role: "row" });
  #body = withAttributes(element("div"), { role: "rowgroup" });
  #extent = element("div", "extent", this.#body);
  #empty = element("p", "empty", "Nothing to show.");

  /** @param {HTMLElement} scroller @param {TableOwner<Row>} owner */
  constructor(scroller, owner) {
    this.scroller = scroller;
    this.owner = owner;
    scroller.tabIndex = 0;
    scroller.append(element("div", "head", this.#head), this.#extent, this.#empty);
    scroller.addEventListener("scroll", () => this.draw());
    addEventListener("resize", () => this.draw());
    const move = (/** @type {number} */ step) => {
      const index = this.rows.findIndex(owner.isChosen) + step;
      const row = this.rows[Math.max(0, Math.min(index, this.rows.length - 1))];
      if (row) owner.chosen(row);
      this.revealChosen();
    };
    bindKeys(scroller, {
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      PageDown: () => move(this.#rowsInSight() - 1),
      PageUp: () => move(1 - this.#rowsInSight()),
      Home: () => move(-Infinity),
      End: () => move(Infinity),
    });
  }

  /**
   * Keeps the order if its column is still there.
   * @param {Column<Row>[]} columns the first one holds names
   */
  setColumns(columns) {
    const sortedTitle = this.#order && this.#columns[this.#order.index].title;
    const index = columns.findIndex(({ title }) => title === sortedTitle);
    this.#order = this.#order && index >= 0 ? { ...this.#order, index } : null;
    this.#columns = columns;
    const widths = columns.slice(1).map(columnWidth);
    const name = "var(--name-width, 320px)";
    this.scroller.style.setProperty(
      "--columns",
      `minmax(${name}, 1fr) ${widths.map((width) => `${width}px`).join(" ")}`,
    );
    this.scroller.style.setProperty(
      "--table-width",
      `calc(${name} + ${widths.reduce((a, b) => a + b, 0)}px)`,
    );
    this.#head.replaceChildren(
      ...columns.map(({ title }, position) =>
        withAttributes(
          element(
            "div",
            "",
            button("", title, () => this.#cycleOrder(position)),
          ),
          { role: "columnheader", title },
        ),
      ),
    );
    this.#markOrder();
  }

  /**
   * Goes from the natural direction to the other one, and then back to the owner's order.
   * @param {number} index
   */
  #cycleOrder(index) {
    const natural = index > 0;
    if (this.#order?.index !== index) this.#order = { index, descending: natural };
    else this.#order = this.#order.descending === natural ? { index, descending: !natural } : null;
    this.#markOrder();
    this.owner.sorted();
  }

  #markOrder() {
    [...this.#head.children].forEach((header, index) => {
      if (this.#order?.index !== index) header.removeAttribute("aria-sort");
      else header.setAttribute("aria-sort", this.#order.descending ? "descending" : "ascending");
    });
  }

  /** @param {Row[]} rows */
  inOrder(rows) {
    if (!this.#order || rows.length < 2) return rows;
    const { key } = this.#columns[this.#order.index];
    const sign = this.#order.descending ? -1 : 1;
    return rows
      .map((row) => ({ row, key: key(row) }))
      .sort(({ key: a }, { key: b }) => {
        if (a === undefined || b === undefined)
          return Number(a === undefined) - Number(b === undefined);
        return (
          sign *
          (typeof a === "number" && typeof b === "number"
            ? a - b
            : NAME_ORDER.compare(`${a}`, `${b}`))
        );
      })
      .map(({ row }) => row);
  }

  /** @param {Row[]} rows */
  setRows(rows) {
    this.rows = rows;
    this.#empty.hidden = rows.length > 0;
    this.#extent.style.height = `${Math.min(rows.length * ROW_HEIGHT, TALLEST_EXTENT)}px`;
    this.scroller.setAttribute("aria-rowcount", String(rows.length + 1));
    this.draw();
  }

  #heightInSight() {
    return this.scroller.clientHeight - ROW_HEIGHT;
  }

  #rowsInSight() {
    return Math.floor(this.#heightInSight() / ROW_HEIGHT);
  }

  #pixelsPerScrolled() {
    const height = this.rows.length * ROW_HEIGHT;
    return height <= TALLEST_EXTENT
      ? 1
      : (height - this.#heightInSight()) / (TALLEST_EXTENT - this.#heightInSight());
  }

  revealChosen() {
    const top = this.rows.findIndex(this.owner.isChosen) * ROW_HEIGHT;
    const scale = this.#pixelsPerScrolled();
    const least = (top + ROW_HEIGHT - this.#heightInSight()) / scale;
    if (top >= 0)
      this.scroller.scrollTop = Math.min(top / scale, Math.max(this.scroller.scrollTop, least));
    this.draw();
  }

  /** Leaves a few rows above the chosen one, and the rest of the room to those below it. */
  scrollToChosen() {
    const above = this.rows.findIndex(this.owner.isChosen) - Math.floor(this.#rowsInSight() / 3);
    this.scroller.scrollTop = (above * ROW_HEIGHT) / this.#pixelsPerScrolled();
    this.draw();
  }

  draw() {
    const room = (this.#head.firstElementChild?.clientWidth ?? 0) - AROUND_NAME;
    const { scrollTop } = this.scroller;
    const top = scrollTop * this.#pixelsPerScrolled();
    const first = Math.floor(top / ROW_HEIGHT);
    this.scroller.removeAttribute("aria-activedescendant");
    this.#body.style.transform = `translateY(${scrollTop - (top % ROW_HEIGHT)}px)`;
    this.#body.replaceChildren(
      ...this.rows
        .slice(first, first + this.#rowsInSight() + 2)
        .map((row, offset) => this.#makeRow(row, first + offset, room)),
    );
  }

  /** @param {Row} row @param {number} index @param {number} room */
  #makeRow(row, index, room) {
    const cells = this.#columns.map(({ cell }) => {
      const content = cell(row, room);
      const title = typeof content === "string" ? content : "";
      return withAttributes(element("div", "", ...[content].flat()), { role: "gridcell", title });
    });
    const chosen = this.owner.isChosen(row);
    const shown = withAttributes(element("div", "row", ...cells), {
      role: "row",
      id: `${this.scroller.id}-row-${index}`,
      "aria-rowindex": index + 2,
      "aria-selected": chosen,
    });
    if (chosen) this.scroller.setAttribute("aria-activedescendant", shown.id);
    shown.addEventListener("click", (event) => this.owner.chosen(row, event));
    this.owner.decorate?.(row, shown);
    return shown;
  }
}
