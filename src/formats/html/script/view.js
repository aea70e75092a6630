// What the reader has chosen. The parts of the page follow it, and know nothing of each other.

/** @typedef {"metric" | "search" | "zoom" | "selection" | "visit"} Change */

const FLAG_QUERY = "flag:";
const MATCH = 1;
const MATCH_BELOW = 2;

class View {
  /** @type {[Change, () => void][]} */
  #listeners = [];

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    /** Those that can give a frame its width. */
    this.summable = [...profile.metrics.values()].filter(({ kind }) => kind !== "gauge");
    /** @type {Metric} */
    this.metric = mostTellingMetric(profile, this.summable) ?? {
      name: "sum",
      unit: "",
      kind: "inclusive",
    };
    this.zoomed = profile.root;
    this.selected = profile.root.children[0] ?? profile.root;
    this.query = "";
    this.matchCount = 0;
    /**
     * MATCH and MATCH_BELOW by node id, during a search.
     * @type {Uint8Array | null}
     */
    this.matches = null;
  }

  /** @param {Change} change @param {() => void} listener */
  on(change, listener) {
    this.#listeners.push([change, listener]);
  }

  /** @param {Change} change */
  #announce(change) {
    for (const [wanted, listener] of this.#listeners) if (wanted === change) listener();
  }

  /** @param {Metric} metric */
  useMetric(metric) {
    this.metric = metric;
    this.#announce("metric");
  }

  /** @param {TreeNode} node */
  zoom(node) {
    this.zoomed = node;
    this.#announce("zoom");
  }

  /** @param {TreeNode} node */
  select(node) {
    this.selected = node;
    this.#announce("selection");
  }

  /**
   * Selects a node, and takes the reader to its row in the tree.
   * @param {TreeNode} node
   */
  goTo(node) {
    if (this.matches && !this.matches[node.id]) this.search("");
    this.select(node);
    this.#announce("visit");
  }

  /** @param {string} query a part of a name in any case, or FLAG_QUERY and a flag */
  search(query) {
    const { nodes } = this.profile;
    const part = query.toLowerCase();
    const flag = query.startsWith(FLAG_QUERY) ? query.slice(FLAG_QUERY.length) : null;
    const matches = query ? new Uint8Array(nodes.length) : null;
    this.matchCount = 0;
    for (let id = nodes.length - 1; matches && id > 0; id--) {
      const node = nodes[id];
      if ((flag !== null && node.flags.includes(flag)) || node.name.toLowerCase().includes(part)) {
        matches[id] |= MATCH;
        this.matchCount++;
      }
      if (matches[id] && node.parent) matches[node.parent.id] |= MATCH_BELOW;
    }
    this.query = query;
    this.matches = matches;
    this.#announce("search");
  }

  /** @param {TreeNode} node */
  isMatch(node) {
    return this.matches !== null && (this.matches[node.id] & MATCH) !== 0;
  }

  /**
   * The name, with the part that was searched for marked.
   * @param {TreeNode} node
   * @param {number} room in pixels
   */
  markedName(node, room) {
    const brief = fittingName(node, (form) => textWidth(form) <= room);
    const matches = (/** @type {string} */ text) =>
      text.toLowerCase().includes(this.query.toLowerCase());
    const name = matches(node.name) && !matches(brief) ? node.name : brief;
    const lower = name.toLowerCase();
    // A few letters change their length with their case, which would shift the mark.
    const start =
      this.query && lower.length === name.length ? lower.indexOf(this.query.toLowerCase()) : -1;
    const end = start + this.query.length;
    const parts =
      start < 0
        ? [name]
        : [name.slice(0, start), element("mark", "", name.slice(start, end)), name.slice(end)];
    return withAttributes(
      element("span", node.kind === "graph" ? "name capture" : "name", ...parts),
      { title: node.name },
    );
  }
}
