// Reads the profile, wires the page's own controls and starts its parts.

/** @param {View} view */
function wireMetricSwitch(view) {
  const select = /** @type {HTMLSelectElement} */ (byId("metric"));
  for (const metric of view.summable)
    select.add(new Option(metric.name, metric.name, false, metric === view.metric));
  select.disabled = !view.summable.length;
  select.addEventListener("change", () => view.useMetric(view.summable[select.selectedIndex]));
}

/** @param {View} view */
function wireSearch(view) {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  input.addEventListener("input", () => view.search(input.value));
  view.on("search", () => {
    if (input.value !== view.query) input.value = view.query;
    byId("match-count").textContent = view.matches
      ? counted(view.matchCount, "match", "matches")
      : "";
  });
  const selectNextMatch = () => {
    const matches = view.profile.nodes.filter((node) => view.isMatch(node));
    if (matches.length) view.select(matches.find(({ id }) => id > view.selected.id) ?? matches[0]);
  };
  bindKeys(input, { Enter: selectNextMatch, Escape: () => view.search("") });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}

function linkSections() {
  for (const section of document.querySelectorAll("section:not([hidden])")) {
    const title = section.querySelector("h2")?.textContent ?? "";
    byId("sections").append(withAttributes(element("a", "", title), { href: `#${section.id}` }));
  }
}

function showReport() {
  const source = byId("profile");
  const view = new View(loadProfile(JSON.parse(source.textContent ?? "")));
  source.remove(); // frees the text, which is as large as the file
  showSummary(view);
  showComparison(view.profile.file);
  wireMetricSwitch(view);
  wireSearch(view);
  showFindings(view);
  new FlameGraph(view);
  showHotSpots(view);
  showRanks(view);
  new CallTree(view);
  showDetails(view);
  showKernels(view);
  showSources(view);
  showRoofline(view);
  showSweeps(view);
  linkSections();
}

showReport();
