// The superpixel picture. It reports the point that is clicked, or chosen with the keyboard.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 0.04;

export default function ({ parentElement, data, setTriggerValue }) {
  const [marker, image, pointer] = [".marker", "img", ".pointer"].map((selector) => parentElement.querySelector(selector));
  const moveTo = (point) => {
    marker.point = point.map((at) => Math.min(Math.max(at, 0), 1));
    [pointer.style.left, pointer.style.top] = marker.point.map((at) => `${100 * at}%`);
  };
  const mark = () => setTriggerValue("point", { x: marker.point[0], y: marker.point[1] });
  image.src = data;
  moveTo(marker.point ?? [0.5, 0.5]);
  image.onclick = (event) => {
    moveTo([event.offsetX / image.clientWidth, event.offsetY / image.clientHeight]);
    mark();
  };
  marker.onkeydown = (event) => {
    if (event.key === "Enter") mark();
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    moveTo(marker.point.map((at, axis) => at + STEP * ARROWS[event.key][axis]));
  };
}
