// Where two long texts differ, or two that look alike.

import { useMemo } from "preact/hooks";
import { t } from "../language/language";
import { compareTexts, passagesOf, type Piece } from "../text/diff";
import { disarmed, revealed, shortened } from "../text/marks";
import { DialogButton, MessageDialog } from "../ui/dialogs";

const MAX_PIECE_LENGTH = 160;
const MAX_MARKS_SHOWN = 40;

function Marked({ piece: { kind, text } }: { piece: Piece }) {
  if (kind === "same") return <>{disarmed(text)}</>;
  return kind === "added" ? <ins>{disarmed(text)}</ins> : <del>{disarmed(text)}</del>;
}

function WholeText({ side, pieces }: { side: string; pieces: Piece[] }) {
  return (
    <section aria-label={side}>
      <h3>{side}</h3>
      <pre class="source marks" lang="ko" tabIndex={0}>
        {pieces.map((piece) => (
          <Marked piece={piece} />
        ))}
      </pre>
    </section>
  );
}

/** The passages, cut off after so many marks, and how many marks were left out. */
function firstPassages(pieces: Piece[]) {
  let marks = 0;
  const isShown = ({ kind }: Piece) => (kind === "same" ? marks : ++marks) <= MAX_MARKS_SHOWN;
  const visible = ({ kind, text }: Piece) => ({
    kind,
    text: kind === "same" ? text : revealed(shortened(text, MAX_PIECE_LENGTH)),
  });
  const passages = passagesOf(pieces).map((passage) => passage.filter(isShown).map(visible));
  return { passages: passages.filter((passage) => passage.length), leftOut: marks - MAX_MARKS_SHOWN };
}

export function TextDifferences({ title, before, after }: Record<"title" | "before" | "after", string>) {
  const pieces = useMemo(() => compareTexts(before, after), [before, after]);
  const { passages, leftOut } = firstPassages(pieces);
  return (
    <div class="passages">
      {passages.map((passage) => (
        <p class="marks" lang="ko">
          {passage.map((piece) => (
            <Marked piece={piece} />
          ))}
        </p>
      ))}
      {leftOut > 0 && <p class="detail">{t("textDifferences.moreDifference", { count: leftOut })}</p>}
      <DialogButton label={t("textDifferences.showBothTexts")} needs="read">
        <MessageDialog title={title} isWide>
          <div class="both-texts">
            <WholeText side={t("textDifferences.before")} pieces={pieces.filter(({ kind }) => kind !== "added")} />
            <WholeText side={t("textDifferences.after")} pieces={pieces.filter(({ kind }) => kind !== "removed")} />
          </div>
        </MessageDialog>
      </DialogButton>
    </div>
  );
}
