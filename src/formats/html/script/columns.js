// Columns that several tables have, and which columns there is room for.

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | undefined} key
 * @returns {Column<Row>}
 */
function countColumn(title, key) {
  return { title, key, cell: (row) => formatCount(key(row)), width: 80 };
}

/** @param {number | undefined} share */
function shareBar(share) {
  if (share === undefined) return "";
  const bar = withAttributes(element("i"), { style: `--share: ${share * 100}%` });
  return element("span", "share", bar, formatPercent(share));
}

/** @template Row @param {(row: Row) => number | undefined} key @returns {Column<Row>} */
function shareColumn(key) {
  return { title: "share", key, cell: (row) => shareBar(key(row)), width: 118 };
}

/** @param {HTMLElement[]} marks beside a name @returns {number} in pixels, with their margins */
function widthOf(marks) {
  return marks.reduce((sum, mark) => sum + textWidth(mark.textContent ?? "") + 16, 0);
}

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows */
function columnsWithValues(columns, rows) {
  return columns.filter(({ key }) => rows.some((row) => key(row) !== undefined));
}

/** @param {{title: string, width?: number}} column */
function columnWidth({ title, width = 92 }) {
  return Math.max(width, Math.min(title.length * 6.6 + 34, 320));
}

/**
 * As many of the first columns as fit.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {number} room in pixels
 */
function columnsWithin(columns, room) {
  let used = 0;
  return columns.filter((column) => (used += columnWidth(column)) <= room);
}
