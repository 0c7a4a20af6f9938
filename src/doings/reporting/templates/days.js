// A tap or the arrow keys read out a mark's words, which otherwise only a mouse could bring up.
function choose(mark) {
  document.querySelector(".chosen")?.classList.remove("chosen");
  mark?.classList.add("chosen");
  document.querySelector(".readout").textContent = mark?.title ?? "";
}

document.addEventListener("click", (event) => choose(event.target.closest("i[title]")));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
  if (!event.target.matches(".track, .plot")) return;
  const along = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const across = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (along) {
    const marks = [...event.target.querySelectorAll("i[title]")];
    const at = marks.findIndex((mark) => mark.matches(".chosen"));
    choose(marks.at((at < 0 ? Math.min(along, 0) : at + along) % marks.length));
  } else if (across && event.target.matches(".track")) {
    const tracks = [...event.target.closest(".rows").querySelectorAll(".track[tabindex]")];
    tracks[tracks.indexOf(event.target) + across]?.focus();
  } else return;
  event.preventDefault();
});

// A closed section would be left out of the print.
let closed = [];
addEventListener("beforeprint", () => {
  closed = [...document.querySelectorAll("details:not([open])")];
  closed.forEach((section) => (section.open = true));
});
addEventListener("afterprint", () => closed.forEach((section) => (section.open = false)));
