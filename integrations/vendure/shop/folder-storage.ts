import { createReadStream, existsSync, mkdirSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { Readable, Stream } from "node:stream";

import { AssetStorageStrategy } from "@vendure/core";

/** Vendure's core stores no assets by itself. A real shop uses its asset server plugin. */
export class FolderStorage implements AssetStorageStrategy {
  constructor(
    private readonly folder: string,
    private readonly url: string,
  ) {
    mkdirSync(folder, { recursive: true });
  }

  async writeFileFromBuffer(name: string, data: Buffer | Readable): Promise<string> {
    await writeFile(this.pathOf(name), data);
    return name;
  }

  writeFileFromStream(name: string, data: Stream): Promise<string> {
    return this.writeFileFromBuffer(name, data as Readable);
  }

  readFileToBuffer(name: string): Promise<Buffer> {
    return readFile(this.pathOf(name));
  }

  readFileToStream(name: string): Promise<Stream> {
    return Promise.resolve(createReadStream(this.pathOf(name)));
  }

  deleteFile(name: string): Promise<void> {
    return rm(this.pathOf(name), { force: true });
  }

  fileExists(name: string): Promise<boolean> {
    return Promise.resolve(existsSync(this.pathOf(name)));
  }

  toAbsoluteUrl(_request: unknown, name: string): string {
    return `${this.url}/${name}`;
  }

  private pathOf(name: string): string {
    return path.join(this.folder, path.basename(name));
  }
}
