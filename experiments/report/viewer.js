"use strict";
// Users' text reaches the page only as text nodes.
const hands = JSON.parse(document.getElementById("viewer-data").textContent);
const root = document.querySelector(".viewer");
const form = root.querySelector("form");
const fields = form.elements;
const STREETS = ["Pre-flop", "Flop", "Turn", "River"];
const BOARD_SIZES = [0, 3, 4, 5];
const SUITS = {c: "♣", d: "♦", h: "♥", s: "♠"};
let hand = null;
let step = 0;

const chips = count => count.toLocaleString("en");
const signed = count => (count > 0 ? "+" : "") + chips(count);
const words = text => text.split(" ").filter(Boolean);
const chanceOf = own => own.options.find(option => option[2])?.[1] ?? 1;

const ORDERS = {
  order: () => 0,
  pot: own => -own.end.pot,
  moves: own => -own.steps.length,
  surprise: own => Math.min(...own.steps.map(chanceOf), 1),
};
const FILTERS = new Map([
  ["with a showdown", own => own.end.showdown],
  ["without one", own => !own.end.showdown],
  ["with betting on the river", own => own.steps.some(move => move.street === 3)],
  ...hands.flatMap(own => own.marks).map(([mark]) => [mark, own => own.marks.some(([other]) => other === mark)]),
]);

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), {className});
  element.append(...children);
  return element;
}

function cards(list) {
  const card = own => make("span", `card ${SUITS[own[1]] ? own[1] : ""}`, own[0] + (SUITS[own[1]] ?? "?") + "\ufe0e");
  return make("span", "cards", ...list.map(card));
}

function drawSeat(seat, number, now) {
  const angle = Math.PI / 2 + 2 * Math.PI * number / hand.seats.length;
  const over = now === hand.end;
  const status = over ? signed(seat.payoff) : now.bets[number] ? `bet ${chips(now.bets[number])}` : "";
  const element = make("div", "seat", make("span", "name", `${number + 1}. `, make("bdi", "", seat.name)), cards(words(seat.cards)));
  element.append(make("span", "stack", chips(now.stacks[number]), " ", make("b", "", status)));
  if (number === hand.button) element.append(make("span", "dealer", "D"));
  element.classList.toggle("acts", now.seat === number);
  element.classList.toggle("folded", now.folded[number]);
  element.style.setProperty("--x", Math.cos(angle).toFixed(3));
  element.style.setProperty("--y", Math.sin(angle).toFixed(3));
  // On a phone the seats stand in two columns.
  element.style.setProperty("--side", Math.sign(Math.round(100 * Math.cos(angle))));
  element.style.setProperty("--row", 1 - 4 * Math.min(number, hand.seats.length - number) / hand.seats.length);
  return element;
}

function who(number) {
  const name = hand.seats[number].name;
  return hand.seats.filter(seat => seat.name === name).length > 1 ? `${name} (seat ${number + 1})` : name;
}

function drawOption([name, chance, taken]) {
  const element = make("li", taken ? "taken" : "", make("span", "", name), `${(100 * chance).toFixed(1)}%`);
  element.style.setProperty("--share", `${100 * chance}%`);
  return element;
}

function outcome() {
  const lines = hand.seats.map((seat, number) => make("li", "", make("bdi", "", who(number)), make("span", "", seat.shows), make("b", "", signed(seat.payoff))));
  return lines.filter((_, number) => hand.seats[number].shows || hand.seats[number].payoff > 0);
}

function draw() {
  const [felt, says, options] = [".felt", ".says", ".options"].map(selector => root.querySelector(selector));
  if (!hand) {
    for (const part of [felt, options]) part.replaceChildren();
    says.textContent = "No hand fits.";
    return;
  }
  const now = hand.steps[step] ?? hand.end;
  const board = cards(words(hand.board).slice(0, BOARD_SIZES[now.street]));
  const middle = make("div", "middle", board, make("span", "", `Pot ${chips(now.pot)}`));
  felt.classList.toggle("full", hand.seats.length > 6);
  felt.replaceChildren(middle, ...hand.seats.map((seat, number) => drawSeat(seat, number, now)));
  const marks = hand.marks.filter(([, at]) => at === step).map(([mark]) => make("mark", "", mark));
  const place = make("small", "", `Hand ${hand.id}: ${hand.stakes}. Step ${step + 1} of ${hand.steps.length + 1}.`);
  if (now === hand.end) {
    says.replaceChildren(now.showdown ? "Showdown." : "No showdown.", place);
    options.replaceChildren(...outcome());
  } else {
    says.replaceChildren(`${STREETS[now.street]}: `, make("bdi", "", who(now.seat)), ` ${now.does}. `, ...marks, place);
    options.replaceChildren(...now.options.map(drawOption));
  }
}

function open(index, at) {
  hand = hands[index] ?? null;
  fields.hand.value = index;
  step = at ?? hand?.marks.find(([mark]) => mark === fields.show.value)?.[1] ?? 0;
  draw();
}

function fits(own) {
  const wanted = fields.find.value.toLowerCase().trim();
  const typed = wanted.replaceAll("10", "t").replace(/[\s,]/g, "");
  const asCards = /^([2-9tjqka][cdhs]?)+$/.test(typed) ? typed.match(/.[cdhs]?/g).sort((a, b) => b.length - a.length) : null;
  const holds = seat => {
    const left = words(seat.cards.toLowerCase());
    return asCards.every(card => {
      const place = left.findIndex(held => held.startsWith(card));
      return place >= 0 && left.splice(place, 1);
    });
  };
  const named = own.id === wanted || own.seats.some(seat => seat.name.toLowerCase().includes(wanted));
  return (FILTERS.get(fields.show.value)?.(own) ?? true) && (asCards ? own.id === wanted || own.seats.some(holds) : named);
}

function list() {
  const order = ORDERS[fields.sort.value];
  const shown = [...hands.keys()].filter(index => fits(hands[index])).sort((a, b) => order(hands[a]) - order(hands[b]));
  const label = own => `${own.id}: pot ${chips(own.end.pot)}, ${own.end.showdown ? "showdown" : STREETS[own.end.street].toLowerCase()}`;
  fields.hand.replaceChildren(...shown.map(index => new Option(label(hands[index]), index)));
  form.querySelector("output").textContent = `${shown.length} of ${hands.length} hands`;
  open(shown[0]);
}

function go(where) {
  const last = hand?.steps.length ?? 0;
  step = {start: 0, back: Math.max(step - 1, 0), next: Math.min(step + 1, last), end: last}[where];
  draw();
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || [fields.find, fields.sort, fields.show].includes(event.target)) return;
  const where = {ArrowLeft: "back", ArrowRight: "next", Home: "start", End: "end"}[event.key];
  const neighbour = fields.hand.options[fields.hand.selectedIndex + {ArrowUp: -1, ArrowDown: 1}[event.key]];
  if (where) go(where);
  else if (neighbour) open(neighbour.value);
  else return;
  event.preventDefault();
}

fields.show.append(...[...FILTERS.keys()].map(name => new Option(name)));
fields.sort.querySelector("[value=surprise]").disabled = !hands.some(own => own.steps.some(move => move.options.length));
form.addEventListener("submit", event => event.preventDefault());
form.addEventListener("input", event => (event.target === fields.hand ? open(fields.hand.value) : list()));
root.addEventListener("keydown", onKey);
for (const button of root.querySelectorAll("[data-go]")) button.addEventListener("click", () => go(button.dataset.go));
for (const link of document.querySelectorAll("[data-hand]")) {
  link.addEventListener("click", event => {
    event.preventDefault();
    form.reset();
    list();
    open(hands.findIndex(own => own.id === link.dataset.hand), Number(link.dataset.step));
    root.querySelector(".felt").focus();
    root.querySelector(".replay").scrollIntoView();
  });
}
list();
