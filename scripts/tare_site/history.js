// Lays out a history's trend, its findings' plots and its cases by family, and searches the page.
'use strict';

const stored = JSON.parse(document.getElementById('history').textContent);
const plots = new Map();  // By figure.

const nearWindow = new IntersectionObserver((changes) => {
  for (const {target, isIntersecting} of changes) plots.get(target).show(isIntersecting);
}, {rootMargin: '400px'});

function figureOf(item, lead = item.has_stopped ? 'no longer runs' : item.verdict) {
  const caption = element('figcaption');
  caption.append(
      element('b', lead, item.verdict), item.caption.map((part) => ' · ' + part).join(''));
  const figure = element('figure');
  figure.append(caption);
  if (canPlot) {
    plots.set(figure, new Plot(stored, item, figure));
    nearWindow.observe(figure);
  }
  return figure;
}

function holding(tag, className, ...parts) {
  const whole = element(tag, '', className);
  for (const part of parts.flat()) whole.append(part);
  return whole;
}

/** A Map, in the order in which the keys first come. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

/** The classes that still run come first. */
function byClass(...numbers) {
  const [one, other] = numbers.map((number) => stored.cases[number]);
  return one.has_stopped - other.has_stopped || one.class - other.class;
}

/** One for each name, those with findings first. Each has the numbers of its series. */
function layOutCases() {
  const moved =
      (stored.findings ?? []).flatMap((finding) => finding.moves.map((move) => move.case));
  const numbers = new Set([...moved, ...stored.cases.keys()]);
  const hasOneSuite = stored.cases.every((item) => item.suite === stored.cases[0].suite);
  return [...groupBy(numbers, (k) => stored.cases[k].label)].map(([label, numbers]) => {
    const figures = numbers.sort(byClass).map(
        (k) => Object.assign(figureOf(stored.cases[k]), {id: `plot-${k}`}));
    const section = holding(
        'section', numbers.length > 1 ? 'case wide' : 'case', element('h4', label),
        holding('div', 'classes', figures));
    const {suite, family = label} = stored.cases[numbers[0]];
    const prefix = hasOneSuite ? '' : suite + ': ';
    return {section, numbers, family: prefix + family, words: (prefix + label).toLowerCase()};
  });
}

/** Families of one case share the last section. */
function layOutFamilies(cases) {
  const families = [...groupBy(cases, (item) => item.family)];
  const lone = families.filter(([, members]) => members.length === 1).map(([, [one]]) => one);
  const groups = families.filter(([, members]) => members.length > 1);
  if (lone.length) groups.push([groups.length ? 'Other cases' : '', lone]);
  return groups.map(([title, members]) => {
    members.sort((one, other) => one.numbers[0] - other.numbers[0]);
    const grid = holding('div', 'members', members.map((item) => item.section));
    return {
      section: holding('section', 'family', title ? element('h3', title) : [], grid),
      members
    };
  });
}

/** Beside a finding's table, the plot of its first case. */
function illustrate({section, rows}) {
  const item = stored.cases[rows[0].number];
  const table =
      holding('div', '', [...section.querySelectorAll(':scope > .table, :scope > details')]);
  section.append(holding('div', 'beside', table, figureOf(item, item.label)));
}

/** The page has the findings in the order of the file. */
function readFindings() {
  return [...document.querySelectorAll('.finding')].map((section, k) => {
    const {last_before: before, first_after: after, drift} = stored.findings[k];
    const isNew = ({commit}) => commit !== stored.runs[before].commit;
    const runs = drift ? [] : stored.runs.slice(before + 1, after + 1).filter(isNew);
    const words = [
      section.querySelector('h2').textContent, ...runs.flatMap((run) => [run.commit, run.subject])
    ];
    const rows = [...section.querySelectorAll('td a')].map(
        (link) => ({row: link.closest('tr'), number: Number(link.hash.replace('#plot-', ''))}));
    return {section, rows, words: words.join(' ').toLowerCase()};
  });
}

const cases = layOutCases();
const families = layOutFamilies(cases);
const findings = readFindings();
const box = document.getElementById('search');

/** A case shows if its name has every word, or if it moved in a finding whose commits have. */
function search() {
  const wanted = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = ({words}) => wanted.every((word) => words.includes(word));
  const named = new Set(cases.filter(matches).flatMap((item) => item.numbers));
  const shown = new Set(named);
  for (const finding of findings) {
    const isWhole = matches(finding);
    for (const {row, number} of finding.rows) {
      row.hidden = !isWhole && !named.has(number);
      if (!row.hidden) shown.add(number);
    }
    finding.section.hidden = finding.rows.every(({row}) => row.hidden);
  }
  for (const {section, numbers} of cases) section.hidden = !numbers.some((k) => shown.has(k));
  for (const {section, members} of families)
    section.hidden = members.every((item) => item.section.hidden);
  document.getElementById('trend').hidden = wanted.length > 0;
  for (const part of document.querySelectorAll('#findings .table, #findings details')) {
    const count = part.querySelectorAll('tr:not([hidden]) a').length;
    part.hidden = count === 0;
    if (part.tagName === 'DETAILS') part.open = wanted.length > 0 && count <= 20;
  }
  const tally = (all) => `${all.filter(({section}) => !section.hidden).length} of ${all.length}`;
  document.getElementById('shown').textContent =
      `Findings: ${tally(findings)}. Names of cases: ${tally(cases)}.`;
}

/** The address keeps the search, so that it can be sent to someone. */
function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1)).get('q');
  if (wanted === null) return;
  box.value = wanted;
  search();
}

if (canPlot) findings.forEach(illustrate);
if (canPlot && stored.trends.length) {
  document.getElementById('trend').append(
      element('h2', 'The whole suite'),
      holding('div', 'classes', stored.trends.map((trend) => figureOf(trend, 'Geometric mean'))));
}
const list = document.getElementById('cases');
list.append(
    element('h2', 'Every case'),
    element(
        'p',
        canPlot ? 'Click a point for its commit. Blue lines are the fitted levels.' :
                  'The plots need Chart.js 3.'));
for (const {section} of families) list.append(section);
document.getElementById('bar').hidden = false;
box.addEventListener('input', () => {
  search();
  scrollTo(0, 0);
  location.replace('#' + new URLSearchParams({q: box.value}));
});
addEventListener('hashchange', followAddress);
search();
followAddress();
