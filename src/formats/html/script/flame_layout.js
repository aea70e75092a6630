// Places the frames of the flame graph. Only what is wide enough to see is visited.

/**
 * @typedef {object} Frame
 * @property {TreeNode} node
 * @property {number} left in pixels
 * @property {number} width
 * @property {number} crowd if not 0, the frame stands for so many narrow siblings, and node is the largest
 * @property {boolean} hasMatch whether a crowd holds something that the search found
 */

const NARROWEST_FRAME = 2;

/**
 * A node weighs its own sum, or its self value and its children if that is more: they may have run
 * on several threads, or the node may not have been measured.
 * @param {Profile} profile
 * @param {Metric} metric
 */
function weighNodes(profile, metric) {
  const { nodes } = profile;
  const { totals } = sharesOf(profile, metric.name);
  const weights = new Float64Array(nodes.length);
  for (let id = nodes.length - 1; id > 0; id--) {
    const node = nodes[id];
    weights[id] = Math.max(weights[id], totals[id], valueIn(node, metric.name)?.sum ?? 0);
    if (node.parent) weights[node.parent.id] += weights[id];
  }
  return weights;
}

/** @param {Frame} parent @param {Frame[]} level @param {View} view @param {Float64Array} weights */
function placeChildren(parent, level, view, weights) {
  const scale = parent.width / weights[parent.node.id];
  let left = parent.left;
  /** @type {Frame | null} */
  let crowd = null;
  for (const node of parent.node.children) {
    if (weights[node.id] === 0) continue;
    const width = weights[node.id] * scale;
    if (width >= NARROWEST_FRAME) {
      level.push({ node, left, width, crowd: 0, hasMatch: false });
      crowd = null;
    } else {
      if (!crowd) level.push((crowd = { node, left, width: 0, crowd: 0, hasMatch: false }));
      crowd.width += width;
      crowd.crowd++;
      crowd.hasMatch ||= Boolean(view.matches?.[node.id]);
      if (weights[node.id] > weights[crowd.node.id]) crowd.node = node;
    }
    left += width;
  }
}

/**
 * Gives the frames level by level, from the zoomed node down.
 * @param {View} view
 * @param {Float64Array} weights
 * @param {number} width
 * @returns {Frame[][]}
 */
function placeFrames(view, weights, width) {
  const levels = [];
  let level =
    weights[view.zoomed.id] > 0
      ? [{ node: view.zoomed, left: 0, width, crowd: 0, hasMatch: false }]
      : [];
  while (level.length) {
    levels.push(level);
    /** @type {Frame[]} */
    const below = [];
    for (const frame of level) if (!frame.crowd) placeChildren(frame, below, view, weights);
    level = below;
  }
  return levels;
}
