// Follow a mouse, a pen or fingers.

const DRAG = 5; // pixels before a press becomes a drag

let active = null;
export const isGesturing = () => Boolean(active);

// Call this on pointerdown. `move` and `drop` get the pointer's event; a second finger turns the drag into a pinch, and
// `pinch` and `pinched` get its scale and its angle in degrees. `end` is called last, with whether anything was sent.
export function follow(start, { move, drop, tap, pinch, pinched, end }) {
  if (active) return;
  const fingers = new Map([[start.pointerId, start]]);
  const listening = new AbortController();
  let isDragging = false;
  let first = null; // how the two fingers lay when the pinch began
  let change = null;
  active = start;

  const span = () => {
    const [a, b] = [...fingers.values()];
    return [Math.hypot(b.clientX - a.clientX, b.clientY - a.clientY), Math.atan2(b.clientY - a.clientY, b.clientX - a.clientX)];
  };
  const on = (kind, handle) => addEventListener(kind, handle, { capture: true, signal: listening.signal });

  on("pointerdown", (event) => {
    if (!pinch || fingers.size > 1 || event.pointerType !== "touch") return;
    fingers.set(event.pointerId, event);
    first = span();
  });
  on("pointermove", (event) => {
    if (!fingers.has(event.pointerId)) return;
    fingers.set(event.pointerId, event);
    if (first) {
      const [length, angle] = span();
      change = [length / Math.max(first[0], 1), ((((angle - first[1]) * 180) / Math.PI + 540) % 360) - 180];
      return pinch(...change);
    }
    isDragging ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > DRAG;
    if (isDragging) move?.(event);
  });
  const finish = (event) => {
    if (!fingers.has(event.pointerId)) return;
    listening.abort();
    active = null;
    let wasSent = false;
    if (event.type === "pointerup") wasSent = first ? change && pinched(...change) : (isDragging ? drop : tap)?.(event);
    end(Boolean(wasSent));
  };
  on("pointerup", finish);
  on("pointercancel", finish);
}
