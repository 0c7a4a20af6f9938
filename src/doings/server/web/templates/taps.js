// The second half of a double tap must not press whatever the first half brought under the finger.
const DOUBLE_TAP = 600; // milliseconds; slower hands than the usual 500
const FINGER = 40; // pixels
const NOWHERE = { x: Infinity, y: Infinity };
let lastTap = NOWHERE;
let shiftedAt = -Infinity;

// Call it when something new may have come under the pointer.
function noteShift() {
  shiftedAt = performance.now();
}

function hasJustShifted() {
  return performance.now() - shiftedAt < DOUBLE_TAP;
}

function guardTap(event) {
  if (!event.detail) return; // by keyboard
  const isNear = Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) < FINGER;
  if (isNear && hasJustShifted()) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === "click") {
    lastTap = { x: event.clientX, y: event.clientY };
    if (event.target.closest("dialog button:not([data-step]), [data-hush]")) noteShift();
  }
}

for (const type of ["mousedown", "click"]) addEventListener(type, guardTap, true);
addEventListener("keydown", () => (lastTap = NOWHERE), true);
