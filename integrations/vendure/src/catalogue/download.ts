import { fileTypeFromBuffer } from "file-type";

export interface PictureFile {
  bytes: Buffer;
  extension: string;
}

const MAX_BYTES = 10 * 1024 * 1024;
const TIMEOUT_MS = 20_000;
const PICTURE_EXTENSIONS = ["avif", "gif", "jpg", "png", "webp"];

/** Null if there is no picture at that address, or one that is too large. It throws if another try may succeed. */
export async function download(address: URL): Promise<PictureFile | null> {
  // A redirect could lead to a host that `pictureSource` would refuse.
  const response = await fetch(address, { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if (response.status === 429 || response.status >= 500) throw new Error(`HTTP ${response.status}`);
    return null;
  }

  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
    length += chunk.length;
    if (length > MAX_BYTES) return null;
    chunks.push(chunk);
  }
  // Neither its name nor its content type can be believed: an error page comes with both.
  const bytes = Buffer.concat(chunks);
  const extension = (await fileTypeFromBuffer(bytes))?.ext;
  return extension && PICTURE_EXTENSIONS.includes(extension) ? { bytes, extension } : null;
}
