/** The game's text as terminal output, and the places that it names. */

import type { Segment } from "./protocol";

/** Any addon or player can print, so control characters never reach the terminal. */
export function plain(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "").replaceAll("\n", "\r\n");
}

export function coloured({ text, color }: Segment): string {
  // The game's white and greys would vanish on a light theme.
  if (!color || Math.max(...color) === Math.min(...color)) return plain(text);
  return `\x1b[38;2;${color.join(";")}m${plain(text)}\x1b[0m`;
}

export interface Place {
  startIndex: number;
  length: number;
  path: string;
  line: number;
}

export function places(text: string): Place[] {
  return [...text.matchAll(/(?<![^\s"'()[\]<>@:])([^\s"'()[\]<>@:]+\.lua)(?::(\d+))?\b/g)].map(
    (found) => ({
      startIndex: found.index,
      length: found[0].length,
      path: found[1] ?? "",
      line: Number(found[2] ?? 1),
    }),
  );
}

/**
 * The files that the game may mean. An addon's folder can have another name in the game,
 * so all but `addons/NAME/` must match, and more is better.
 */
export function matching<File extends { path: string }>(gamePath: string, files: File[]): File[] {
  const whole = gamePath.toLowerCase().replace(/^\.\.\.[^/]*\//, "");
  for (const ending of [whole, whole.replace(/^(addons|gamemodes)\/[^/]+\//, "")]) {
    const found = files.filter((file) => file.path.toLowerCase().endsWith(`/${ending}`));
    if (found.length > 0) return found;
  }
  return [];
}
