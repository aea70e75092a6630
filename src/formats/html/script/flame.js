// The flame graph's controls: zoom, pointer and keys. The canvas holds only the levels in sight.

const FEWEST_LEVELS = 3;
const MOST_LEVELS = 16;
const MOST_CRUMBS = 5;

class FlameGraph {
  #scroller = byId("flame");
  #canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
  /** @type {Frame[][]} */
  #levels = [];
  #height = FEWEST_LEVELS * LEVEL_HEIGHT;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.weights = weighNodes(view.profile, view.metric);
    view.on("metric", () => {
      this.weights = weighNodes(view.profile, view.metric);
      this.#followZoom();
    });
    view.on("zoom", () => this.#followZoom());
    view.on("search", () => this.#arrange());
    view.on("selection", () => this.#paint());
    this.#scroller.addEventListener("scroll", () => this.#paint());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#paint());
    this.#listenToPointer();
    this.#listenToKeys();
    this.#showLegend();
    this.#showCrumbs();
    drawForWidth(this.#scroller, () => this.#arrange());
  }

  #followZoom() {
    const weighty = pathTo(this.view.zoomed).filter(({ id }) => this.weights[id] > 0);
    const nearest = weighty.at(-1) ?? this.view.profile.root;
    if (nearest !== this.view.zoomed) return this.view.zoom(nearest);
    hideTooltip();
    this.#scroller.scrollTop = 0;
    this.#showCrumbs();
    this.#arrange();
  }

  #arrange() {
    this.#levels = placeFrames(this.view, this.weights, this.#scroller.clientWidth);
    // It never shrinks, so that zooming does not move the rest of the page.
    this.#height = Math.max(
      this.#height,
      Math.min(this.#levels.length, MOST_LEVELS) * LEVEL_HEIGHT,
    );
    this.#scroller.style.height = `${this.#height}px`;
    byId("flame-extent").style.height =
      `${Math.max(this.#levels.length * LEVEL_HEIGHT, this.#height)}px`;
    this.#paint();
  }

  #paint() {
    const painter = new FlamePainter(this.#canvas, this.#height, this.view, this.weights);
    if (!this.#levels.length) painter.paintMessage("No node has a sum above zero for this metric.");
    this.#levels.forEach((level, index) => {
      const top = index * LEVEL_HEIGHT - this.#scroller.scrollTop;
      if (top > -LEVEL_HEIGHT && top < this.#height)
        for (const frame of level) painter.paintFrame(frame, top);
    });
  }

  #showCrumbs() {
    const path = pathTo(this.view.zoomed);
    const shown = path.length > MOST_CRUMBS ? [path[0], ...path.slice(1 - MOST_CRUMBS)] : path;
    byId("crumbs").replaceChildren(
      ...shown.flatMap((node, index) => [
        index === 0 ? "" : node.parent === shown[index - 1] ? "›" : "› … ›",
        button("", briefName(node, 40), () => {
          this.view.zoom(node);
          this.#scroller.focus({ preventScroll: true });
        }),
      ]),
    );
  }

  #showLegend() {
    const kinds = new Set(
      this.view.profile.nodes.map(({ kind }) => (KIND_HUES.has(kind) ? kind : "region")),
    );
    byId("flame-legend").append(
      ...(this.view.profile.file.comparison
        ? verdictLegend()
        : Array.from(kinds, (kind) => element("span", "", kindDot(kind), kind))),
      element("span", "", "◥ flagged"),
      element("span", "", "faint: not measured, or exceeded by its children"),
    );
  }

  /** @param {MouseEvent} event */
  #frameAt({ offsetX, offsetY }) {
    const level = this.#levels[Math.floor((offsetY + this.#scroller.scrollTop) / LEVEL_HEIGHT)];
    return level?.find(({ left, width }) => offsetX >= left && offsetX < left + width);
  }

  /** @param {MouseEvent} event @param {Frame} frame */
  #describe(event, { node, crowd }) {
    if (crowd)
      return showTooltip(event, counted(crowd, "narrow node"), [
        ["largest", shortened(briefName(node), 80)],
      ]);
    const { metric, profile } = this.view;
    if (profile.file.comparison)
      return showTooltip(event, node.name, verdictFacts(profile, node), node.flags);
    const value = valueIn(node, metric.name);
    showTooltip(
      event,
      briefName(node, 160),
      [
        [metricTitle(metric), formatValue(value, metric) || "not measured"],
        ...(node.laps ? [/** @type {Fact} */ (["laps", formatCount(node.laps)])] : []),
        ...(value ? valueFacts(value, metric) : []),
      ],
      node.warnings,
    );
  }

  #listenToPointer() {
    this.#canvas.addEventListener("mouseleave", hideTooltip);
    this.#canvas.addEventListener("mousemove", (event) => {
      const frame = this.#frameAt(event);
      this.#canvas.style.cursor = frame?.node.parent ? "pointer" : "";
      if (frame?.node.parent) this.#describe(event, frame);
      else hideTooltip();
    });
    this.#canvas.addEventListener("click", (event) => {
      const node = this.#frameAt(event)?.node;
      if (!node?.parent) return;
      this.view.select(node);
      this.view.zoom(node === this.view.zoomed ? node.parent : node);
    });
  }

  /**
   * Selects a node, and zooms or scrolls as far as it takes to show it.
   * @param {TreeNode | null | undefined} node
   */
  #moveTo(node) {
    if (!node?.parent) return;
    this.view.select(node);
    if (!pathTo(node).includes(this.view.zoomed)) this.view.zoom(node);
    const top = (node.depth - this.view.zoomed.depth) * LEVEL_HEIGHT;
    this.#scroller.scrollTop = Math.min(
      top,
      Math.max(this.#scroller.scrollTop, top + LEVEL_HEIGHT - this.#height),
    );
  }

  #listenToKeys() {
    const { view } = this;
    const sideways = (/** @type {number} */ step) => {
      const siblings = view.selected.parent?.children.filter(
        (node) => this.weights[node.id] > 0 || node === view.selected,
      );
      this.#moveTo(siblings?.[siblings.indexOf(view.selected) + step]);
    };
    bindKeys(this.#scroller, {
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      ArrowUp: () => this.#moveTo(view.selected.parent),
      ArrowDown: () => {
        const drawn = view.selected.children.filter(({ id }) => this.weights[id] > 0);
        this.#moveTo(largest(drawn, ({ id }) => this.weights[id]));
      },
      Enter: () => view.zoom(view.selected),
      Escape: () => view.zoom(view.zoomed.parent ?? view.zoomed),
      Home: () => view.zoom(view.profile.root),
    });
  }
}
