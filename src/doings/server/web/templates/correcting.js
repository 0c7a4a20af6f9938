// A click on a span, or Enter on the one that the arrow keys chose, opens it for correction.
const correction = document.getElementById("correction");
let correcting;

function correct(mark) {
  if (!correction || !mark?.dataset.span) return;
  const fields = correction.querySelector("form").elements;
  const names = ["span_start", "span_end", "start", "end"];
  mark.dataset.span.split(" ").forEach((value, place) => (fields[names[place]].value = value));
  correction.querySelector(".typed input").value = "";
  correction.querySelector(".said").textContent = mark.title;
  choose((correcting = mark));
  document.querySelector(".readout").replaceChildren();
  if (!correction.open) correction.showModal();
}

// On a phone a span may be a pixel wide, so its neighbours are a tap away.
function step(by) {
  const marks = [...correcting.parentElement.querySelectorAll("i:not([data-span=''])")];
  correct(marks[marks.indexOf(correcting) + by] ?? correcting);
}

document.addEventListener("click", ({ target }) => {
  if (target === correction || target.matches("[data-close]")) correction.close();
  else if (target.dataset.step) step(Number(target.dataset.step));
  else correct(target.closest("i[data-span]"));
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches(".track")) return;
  event.preventDefault();
  correct(event.target.querySelector(".chosen"));
});
