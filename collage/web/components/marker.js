export default function ({ parentElement, data, setTriggerValue }) {
  const image = parentElement.querySelector("img");
  image.src = data;
  image.onclick = (event) =>
    setTriggerValue("point", { x: event.offsetX / image.clientWidth, y: event.offsetY / image.clientHeight });
}
