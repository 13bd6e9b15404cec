"use strict";

const articles = [...document.querySelectorAll("[data-member]")];
const dots = [...document.querySelectorAll("circle[data-pick]")];
const rows = [...document.querySelectorAll("tr[data-pick]")];
const COPIED_MILLISECONDS = 1500;
let picked = articles.findIndex((article) => !article.hidden);

function pick(place) {
  picked = Math.max(0, Math.min(place, articles.length - 1));
  articles.forEach((article, each) => (article.hidden = each !== picked));
  for (const [controls, state] of [[dots, "aria-checked"], [rows, "aria-current"]]) {
    controls.forEach((control, each) => {
      control.setAttribute(state, each === picked);
      control.setAttribute("tabindex", each === picked ? 0 : -1);
    });
  }
  if (rows.length) revealRow(rows[picked]);
}

// scrollIntoView would move the page too, and the plot from under the pointer.
function revealRow(row) {
  const list = row.closest(".members");
  const top = row.offsetTop - list.scrollTop;
  if (top < row.offsetHeight || top + row.offsetHeight > list.clientHeight) {
    list.scrollTop = row.offsetTop - list.clientHeight / 2;
  }
}

function pickAndFocus(controls, place) {
  pick(place);
  controls[picked].focus({ preventScroll: true });
}

function onKey(controls, event) {
  const [previous, next, last] = [picked - 1, picked + 1, articles.length - 1];
  const places = {
    ArrowLeft: previous, ArrowUp: previous, ArrowRight: next, ArrowDown: next, Home: 0, End: last,
  };
  if (event.key in places && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    pickAndFocus(controls, places[event.key]);
  }
}

// The dots are small and may touch, so a click anywhere in the plot picks the nearest.
function nearestDot(event) {
  const distances = dots.map((dot) => {
    const box = dot.getBoundingClientRect();
    return Math.hypot(box.x + box.width / 2 - event.clientX, box.y + box.height / 2 - event.clientY);
  });
  return distances.indexOf(Math.min(...distances));
}

async function copy(button) {
  const code = button.closest(".listing").querySelector("pre");
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(code); // pages served over plain HTTP have no clipboard
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), COPIED_MILLISECONDS);
}

for (const controls of [dots, rows]) {
  controls.forEach((control) => control.addEventListener("keydown", (event) => onKey(controls, event)));
}
rows.forEach((row, place) => row.addEventListener("click", () => pickAndFocus(rows, place)));
dots[0]?.ownerSVGElement.addEventListener("click", (event) => pickAndFocus(dots, nearestDot(event)));
for (const button of document.querySelectorAll(".listing button")) {
  button.addEventListener("click", () => copy(button));
}
pick(picked);
