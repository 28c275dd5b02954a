const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGPYacMFAAKxAQA76uwcAAAAAElFTkSuQmCC";

export const picture = {
  name: "dot.png",
  mimeType: "image/png",
  buffer: Buffer.from(PNG, "base64"),
};

/** Pastes or drops the picture on an element. */
export function hand(locator, how) {
  return locator.evaluate(
    (element, [how, base64]) => {
      const { DataTransfer, ClipboardEvent, DragEvent } = globalThis;
      const data = new DataTransfer();
      const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
      data.items.add(new File([bytes], "dot.png", { type: "image/png" }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(new (how === "paste" ? ClipboardEvent : DragEvent)(how, init));
    },
    [how, PNG],
  );
}
