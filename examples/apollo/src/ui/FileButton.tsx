import { useRef, type ComponentProps, type ReactNode } from "react";

interface Props extends ComponentProps<"button"> {
  multiple?: boolean;
  onFiles: (files: File[]) => void;
}

/** Opens the system's picker for pictures. */
export function FileButton({ multiple, onFiles, ...button }: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" {...button} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        // Naming them makes an iPhone convert its HEIC photos.
        accept="image/jpeg,image/png,image/webp,image/gif"
        multiple={multiple}
        hidden
        onChange={({ target }) => {
          if (target.files?.length) onFiles([...target.files]);
          target.value = "";
        }}
      />
    </>
  );
}
