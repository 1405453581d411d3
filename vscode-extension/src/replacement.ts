/** Text that an edit put in place of other text, followed through the edits after it. */

export interface Change {
  readonly rangeOffset: number;
  readonly rangeLength: number;
  readonly text: string;
}

/** How far the character at an offset moves. All changes count from the same text. */
function shift(offset: number, changes: readonly Change[]): number {
  return changes
    .filter((it) => it.rangeOffset + it.rangeLength <= offset)
    .reduce((sum, it) => sum + it.text.length - it.rangeLength, 0);
}

export class Replacement {
  /** Where each character of `text` is now, unless it is gone. */
  private places: (number | undefined)[];

  private constructor(
    readonly old: string,
    readonly text: string,
    start: number,
  ) {
    this.places = Array.from({ length: text.length }, (_, index) => start + index);
  }

  static of(before: string, changes: readonly Change[]): Replacement[] {
    return changes.map((change) => {
      const { rangeOffset, rangeLength, text } = change;
      const others = changes.filter((it) => it !== change);
      const old = before.slice(rangeOffset, rangeOffset + rangeLength);
      return new Replacement(old, text, rangeOffset + shift(rangeOffset, others));
    });
  }

  /** False once its start has been deleted or replaced in turn. */
  get isInPlace(): boolean {
    return this.places[0] !== undefined;
  }

  /** The spans that still hold characters of `text`. */
  get remains(): [from: number, to: number][] {
    const spans: [number, number][] = [];
    for (const at of this.places.filter((it) => it !== undefined)) {
      const span = spans.at(-1);
      if (span?.[1] === at) span[1] += 1;
      else spans.push([at, at + 1]);
    }
    return spans;
  }

  follow(changes: readonly Change[]): void {
    const isReplaced = (at: number) =>
      changes.some((it) => it.rangeOffset <= at && at < it.rangeOffset + it.rangeLength);
    this.places = this.places.map((at) =>
      at === undefined || isReplaced(at) ? undefined : at + shift(at, changes),
    );
  }
}
