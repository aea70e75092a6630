// Builds elements. Strings only ever become text nodes, so no label can turn into markup.

/** @typedef {Node | string} Content */
/** @typedef {[name: string, text: string, note?: string]} Fact */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Content[]} content
 */
function element(tag, className = "", ...content) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content);
  return made;
}

/**
 * @template {Element} Target
 * @param {Target} target
 * @param {Record<string, string | number | boolean>} attributes
 */
function withAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, String(value));
  return target;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Content[]} content
 */
function shape(tag, attributes, ...content) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  made.append(...content);
  return withAttributes(made, attributes);
}

/** @param {string} className @param {string} text @param {() => void} action */
function button(className, text, action) {
  const made = element("button", className, text);
  made.addEventListener("click", action);
  return made;
}

/** @param {Fact[]} facts */
function factList(facts) {
  const list = element("dl", "facts");
  for (const [name, text, note] of facts) {
    const entry = element("div", "", element("dt", "", name), element("dd", "", text));
    if (note) entry.append(element("small", "", note));
    list.append(entry);
  }
  return list;
}

/** @param {Iterable<string>} flags */
function flagBadges(flags) {
  return Array.from(flags, (flag) => element("span", "badge", flag));
}

/**
 * Where a function is, if that is known.
 * @param {TreeNode} node
 */
function sourcePlace({ kind, name: label, attributes: { file, line, library } }) {
  const name =
    String(file ?? library ?? "")
      .split("/")
      .pop() ?? "";
  if (kind !== "function" || label.includes(name)) return [];
  return [element("small", "where", file && line ? `${name}:${line}` : name)];
}

const REGION_HUE = 222;
const KIND_HUES = new Map([
  ["function", 258],
  ["line", 200],
  ["instruction", 200],
  ["kernel", 152],
  ["graph", 178],
  ["memcpy", 28],
  ["memset", 46],
  ["sweep", 300],
  ["trial", 325],
]);

/** @param {string} kind */
function kindHue(kind) {
  return KIND_HUES.get(kind) ?? REGION_HUE;
}

/** @param {string} kind */
function kindDot(kind) {
  return withAttributes(element("i", "dot kind"), {
    style: `--hue: ${kindHue(kind)}`,
    title: kind,
  });
}

const RULER = /** @type {CanvasRenderingContext2D} */ (element("canvas").getContext("2d"));
RULER.font = `13px ${getComputedStyle(document.body).fontFamily}`;

/** @param {string} text @returns {number} the pixels that it takes in a table */
function textWidth(text) {
  return RULER.measureText(text).width;
}

/** @param {string} text @param {number} length */
function shortened(text, length) {
  if (text.length <= length) return text;
  return text.slice(0, Math.max(length - 1, 0)).replace(/[\ud800-\udbff]$/, "") + "…";
}

/**
 * Runs the action that is named after the pressed key, if there is one.
 * @param {HTMLElement | SVGElement} target
 * @param {Record<string, () => void>} actions
 */
function bindKeys(target, actions) {
  /** @type {HTMLElement} */ (target).addEventListener("keydown", (event) => {
    if (event.target !== target || event.altKey || event.ctrlKey || event.metaKey) return;
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}

/**
 * Calls back now, and whenever the width changes.
 * @param {HTMLElement} target
 * @param {() => void} draw
 */
function drawForWidth(target, draw) {
  let width = target.clientWidth;
  draw();
  new ResizeObserver(() => {
    if (target.clientWidth === width) return;
    width = target.clientWidth;
    requestAnimationFrame(draw); // drawing here would resize what is being observed
  }).observe(target);
}
