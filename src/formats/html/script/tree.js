// The call tree as a table. Sorting orders siblings, and a search keeps the paths to what it finds.

const INDENT = 12;
const DEEPEST_INDENT = 14;
/** A tree of no more nodes is shown whole, and in the order in which it ran. */
const SMALL_TREE = 40;
const ROWS_AT_FIRST = 200;
const SHARE_TO_OPEN = 0.1;
/** In pixels: what the first columns of values may take, however long the names are. */
const ROOM_FOR_VALUES = 520;
/** Roughly; measuring every name would take too long. */
const CHARACTER_WIDTH = 7.2;

/** @param {Profile} profile */
function isSmall({ nodes }) {
  return nodes.length - 1 <= SMALL_TREE;
}

/** @param {TreeNode} node @returns {number} in pixels */
function indentOf({ depth }) {
  return (Math.min(depth, DEEPEST_INDENT) - 1) * INDENT;
}

/** @param {Profile} profile @returns {number} in pixels */
function roomThatNamesWant({ nodes }) {
  const wanted = (/** @type {TreeNode} */ node) =>
    indentOf(node) + briefName(node).length * CHARACTER_WIDTH + 80;
  return nodes.reduce((most, node) => Math.max(most, wanted(node)), 340);
}

/**
 * Opens the outermost nodes and the heavy ones, heaviest first, for as long as the rows stay few.
 * @param {View} view
 */
function openAtFirst({ profile, metric }) {
  const open = new Uint8Array(profile.nodes.length);
  if (isSmall(profile)) return open.fill(1);
  const { totals, whole } = sharesOf(profile, metric.name);
  const wanted = profile.nodes.filter(
    ({ id, depth }) => depth === 1 || totals[id] > SHARE_TO_OPEN * whole,
  );
  let rows = 0;
  for (const { id, depth, children } of wanted.sort((a, b) => totals[b.id] - totals[a.id])) {
    const isOnlyRoot = depth === 1 && profile.root.children.length === 1;
    if ((rows += children.length) > ROWS_AT_FIRST && !isOnlyRoot) break;
    open[id] = 1;
  }
  return open;
}

class CallTree {
  /** @param {View} view */
  constructor(view) {
    this.view = view;
    /** Which nodes are open outside a search, which has its own set so as to leave this one as it was. */
    this.browsed = openAtFirst(view);
    this.open = this.browsed;
    this.hasAllColumns = view.profile.file.comparison !== undefined;
    /** @type {Table<TreeNode>} */
    this.table = new Table(byId("tree"), {
      sorted: () => this.#listRows(),
      chosen: (node, event) => this.#choose(node, event),
      isChosen: (node) => node === view.selected,
      decorate: (node, row) => {
        row.setAttribute("aria-level", String(node.depth));
        if (this.#canOpen(node))
          row.setAttribute("aria-expanded", String(this.open[node.id] === 1));
        row.classList.toggle("context", view.matches !== null && !view.isMatch(node));
      },
    });
    view.on("metric", () => this.#setColumns());
    view.on("selection", () => this.#revealSelected());
    view.on("visit", () => {
      this.#setOpen(view.selected, true);
      this.table.scrollToChosen();
      byId("tree-section").scrollIntoView();
      this.table.scroller.focus({ preventScroll: true });
    });
    view.on("search", () => {
      this.open = view.matches ? new Uint8Array(this.browsed.length).fill(1) : this.browsed;
      this.table.scroller.scrollTop = 0;
      this.#listRows();
      if (!view.matches) this.#revealSelected();
    });
    this.#listenToControls();
    drawForWidth(byId("tree-section"), () => this.#setColumns());
  }

  #listenToControls() {
    const { view } = this;
    byId("all-columns").addEventListener("click", () => {
      this.hasAllColumns = !this.hasAllColumns;
      this.#setColumns();
    });
    for (const [id, open] of /** @type {const} */ ([
      ["expand-all", 1],
      ["collapse-all", 0],
    ])) {
      byId(id).addEventListener("click", () => {
        this.open.fill(open);
        this.#listRows();
      });
    }
    bindKeys(this.table.scroller, {
      ArrowRight: () => this.#setOpen(view.selected, true),
      ArrowLeft: () => {
        const node = view.selected;
        if (this.#canOpen(node) && this.open[node.id]) this.#setOpen(node, false);
        else if (node.parent?.parent) view.select(node.parent);
      },
      Enter: () => view.zoom(view.selected),
    });
  }

  /** @param {TreeNode} node */
  #canOpen(node) {
    return this.view.matches
      ? (this.view.matches[node.id] & MATCH_BELOW) !== 0
      : node.children.length > 0;
  }

  /** @param {TreeNode} node @param {boolean} open */
  #setOpen(node, open) {
    this.open[node.id] = Number(open);
    this.#listRows();
  }

  /** @param {TreeNode} node @param {MouseEvent} [event] */
  #choose(node, event) {
    if (event?.target instanceof Element && event.target.matches(".twist"))
      this.#setOpen(node, !this.open[node.id]);
    else if (event?.detail === 2) this.view.zoom(node);
    else this.view.select(node);
  }

  #revealSelected() {
    const closed = pathTo(this.view.selected)
      .slice(1, -1)
      .filter(({ id }) => !this.open[id]);
    for (const { id } of closed) this.open[id] = 1;
    if (closed.length) this.#listRows();
    this.table.revealChosen();
  }

  /** @param {TreeNode} node @param {number} room in pixels */
  #nameCell(node, room) {
    const indent = indentOf(node);
    const twist = element("span", "twist");
    twist.style.marginLeft = `${indent - 5}px`;
    const note = (/** @type {string} */ text, /** @type {string} */ title) =>
      withAttributes(element("small", "", text), { title });
    const { gathered } = node.attributes;
    const before = node.depth > DEEPEST_INDENT ? [note(String(node.depth), "depth")] : [];
    const after = flagBadges(node.warnings);
    if (typeof gathered === "number")
      after.unshift(
        note(`×${formatCount(gathered)}`, "siblings that differ only in their numbers"),
      );
    const name = this.view.markedName(node, room - indent - widthOf([twist, ...before, ...after]));
    return [twist, ...before, kindDot(node.kind), name, ...after];
  }

  #setColumns() {
    const all = valueColumns(this.view);
    const room = this.table.scroller.offsetWidth - roomThatNamesWant(this.view.profile);
    const fitting = columnsWithin(all, Math.max(room, ROOM_FOR_VALUES));
    const toggle = byId("all-columns");
    toggle.hidden = fitting.length === all.length;
    toggle.textContent = this.hasAllColumns
      ? "Fewer columns"
      : counted(all.length - fitting.length, "more column");
    this.table.setColumns([
      {
        title: "name",
        key: (node) => briefName(node),
        cell: (node, room) => this.#nameCell(node, room),
      },
      ...(this.hasAllColumns ? all : fitting),
    ]);
    this.#listRows();
  }

  /**
   * Those with none of the chosen metric follow, by their GPU time.
   * @param {TreeNode[]} siblings
   */
  #heaviestFirst(siblings) {
    const { profile, metric } = this.view;
    const [chosen, gpu] = [metric.name, "gpu_time"].map((name) => sharesOf(profile, name).totals);
    return [...siblings].sort(({ id: a }, { id: b }) => chosen[b] - chosen[a] || gpu[b] - gpu[a]);
  }

  #listRows() {
    const { matches, profile } = this.view;
    const rows = [];
    const pending = [profile.root];
    for (let node; (node = pending.pop()); ) {
      if (node.parent) rows.push(node);
      if (node.parent && !this.open[node.id]) continue;
      const shown = matches ? node.children.filter(({ id }) => matches[id]) : node.children;
      const children = this.table.inOrder(isSmall(profile) ? shown : this.#heaviestFirst(shown));
      for (let index = children.length - 1; index >= 0; index--) pending.push(children[index]);
    }
    this.table.setRows(rows);
  }
}
