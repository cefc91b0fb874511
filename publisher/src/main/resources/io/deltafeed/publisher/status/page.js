// Names and messages come from tables and configurations, so they only ever become textContent.

const REFRESH_MILLIS = 2000;
const TIMEOUT_MILLIS = 10000;
const CHART_HEIGHT = 20;
const URGENT_FIRST = ["stopped", "retrying", "behind", "starting", "current"];
const NEEDING_ATTENTION = ["stopped", "retrying"];

const table = document.getElementById("feeds");
const filter = document.getElementById("filter");
const banner = document.getElementById("alert");
const rows = new Map();
const rateFormat = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3});

// Leaves text that is the same alone, so that a command in it stays selected while it is being copied.
function setText(parent, selector, text) {
  const element = parent.querySelector(selector);
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

function age(seconds) {
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= 2 * size) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit}`;
}

function drawChart(row, rates) {
  const peak = Math.max(0, ...rates);
  const points = rates.map((rate, at) => `${at},${CHART_HEIGHT * (1 - rate / (peak || 1))}`).join(" ");
  row.querySelector("polyline").setAttribute("points", points);
  row.querySelector("polygon").setAttribute("points", `0,${CHART_HEIGHT} ${points} ${rates.length - 1},${CHART_HEIGHT}`);
  setText(row, "svg title", `At most ${rateFormat.format(peak)} records a second`);
}

function fill(row, {status, rates}) {
  const known = status.version != null && status.latestVersion != null;
  row.dataset.state = status.state;
  setText(row, ".name", status.table);
  setText(row, ".part", status.part);
  setText(row, ".topic", status.topic);
  setText(row, ".state", status.state);
  setText(row, ".version", status.version == null || status.version < 0 ? "–" : String(status.version));
  setText(row, ".lag", !known ? "–" : status.lagVersions === 0 ? "none"
      : `${count(status.lagVersions, "version")}, ${age(status.lagSeconds)}`);
  setText(row, ".rate", rateFormat.format(rates.at(-1)));
  drawChart(row, rates);
  row.querySelector(".problem").hidden = !status.problem;
  setText(row, ".code", status.problem?.code ?? "");
  setText(row, ".message", status.problem?.message ?? "");
}

function showRows(feeds) {
  const gone = new Set(rows.keys());
  let previous = table.tHead;
  // Only trouble moves a row: busy tables flicker between current and behind.
  const troubled = feed => Number(NEEDING_ATTENTION.includes(feed.status.state));
  for (const feed of feeds.sort((one, other) => troubled(other) - troubled(one))) {
    const key = `${feed.status.part} ${feed.status.table}`;
    const row = rows.get(key) ?? document.getElementById("feed").content.firstElementChild.cloneNode(true);
    rows.set(key, row);
    gone.delete(key);
    fill(row, feed);
    if (previous.nextElementSibling !== row) {
      previous.after(row);
    }
    previous = row;
  }
  for (const key of gone) {
    rows.get(key).remove();
    rows.delete(key);
  }
  applyFilter();
}

function applyFilter() {
  const wanted = filter.value.trim().toLowerCase();
  for (const row of rows.values()) {
    row.hidden = !row.querySelector("td").textContent.toLowerCase().includes(wanted);
  }
}

// A table counts once, in the worse of the states of its lines and its rows.
function showSummary(feeds) {
  const counted = new Set();
  const parts = URGENT_FIRST.flatMap(state => {
    const before = counted.size;
    feeds.filter(feed => feed.status.state === state).forEach(feed => counted.add(feed.status.table));
    return counted.size === before ? [] : [`${counted.size - before} ${state}`];
  });
  const summary = counted.size === 0 ? "This process owns no table now." : `${count(counted.size, "table")}: ${parts.join(", ")}`;
  setText(document, "#summary", summary);
  document.title = feeds.some(feed => feed.status.state === "stopped") ? `${parts[0]} · deltafeed` : "deltafeed";
}

function showAlert(text, stale) {
  setText(document, "#alert", text ?? "");
  banner.hidden = !text;
  table.classList.toggle("stale", stale);
}

let answeredAt = new Date();

async function refresh() {
  try {
    const response = await fetch("page.json", {signal: AbortSignal.timeout(TIMEOUT_MILLIS)});
    const {obstacle, feeds} = await response.json();
    answeredAt = new Date();
    showRows(feeds);
    showSummary(feeds);
    showAlert(obstacle, false);
  } catch {
    showAlert(`The publisher has not answered since ${answeredAt.toLocaleTimeString()}. Trying again.`, true);
  }
  setTimeout(refresh, REFRESH_MILLIS);
}

filter.addEventListener("input", applyFilter);
refresh();
