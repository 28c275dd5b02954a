import { useRef, type ComponentProps, type ReactNode } from "react";

// Some systems know no type for a HEIC file.
const PICTURES =
  "image/jpeg,image/png,image/webp,image/gif,image/heic,image/heif,image/avif,image/bmp,image/tiff,.heic,.heif";
const VIDEOS = "video/mp4,video/quicktime,video/webm";

interface Props extends ComponentProps<"button"> {
  multiple?: boolean;
  takesVideos?: boolean;
  onFiles: (files: File[]) => void;
}

/** Opens the system's picker for pictures. */
export function FileButton({ multiple, takesVideos, onFiles, ...button }: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" {...button} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        accept={takesVideos ? `${PICTURES},${VIDEOS}` : PICTURES}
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
