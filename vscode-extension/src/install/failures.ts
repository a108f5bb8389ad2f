/** Turns what a failed installation printed into its cause and the fix. */

const OWN_INSTALL = "Install Tactful with pip, and name the program in the setting tactful.path.";

/** The first match counts, so the particular stands before the general. */
const CAUSES: [RegExp, (match: string[]) => string][] = [
  [/ENOSPC|no space left|not enough space/i, () => "The disk is full. Free 1 GB and try again."],
  [
    /EACCES|EPERM|EROFS|permission denied|access is denied/i,
    () =>
      "VS Code's storage folder cannot be written or run from. Check its permissions and your antivirus, and try again.",
  ],
  [
    /does not match its checksum|hash mismatch/i,
    () => "A download arrived damaged. Try again, on another network if you can.",
  ],
  [
    /certificate|UnknownIssuer/i,
    () =>
      "A proxy's certificate is not trusted. Set SSL_CERT_FILE and NODE_EXTRA_CA_CERTS to your institution's certificate, and restart VS Code.",
  ],
  [/^tactful: (.*)/m, ([, message = ""]) => `${message}.`],
  [
    /(?:failed to (?:download|fetch)|error sending request)[^]*?https?:\/\/(?:[^/@\s]*@)?([^/\s`]+)/i,
    ([, host = ""]) =>
      `Nothing could be downloaded from ${host}. Check your connection and proxy settings, and try again.`,
  ],
  [
    /unsupported platform|no wheels? with a matching|doesn't have a source distribution or wheel/i,
    () => `A package that Tactful needs is not built for this computer. ${OWN_INSTALL}`,
  ],
  [
    /no interpreter found|python downloads are/i,
    () => "Python could not be downloaded. Install Python 3.11 or newer and try again.",
  ],
];

function withCauses(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause ? `${error.message}\n${withCauses(error.cause)}` : error.message;
}

export function explain(error: unknown): string {
  const text = withCauses(error);
  for (const [pattern, advice] of CAUSES) {
    const match = pattern.exec(text);
    if (match) return advice(match);
  }
  const lines = text.trim().split("\n");
  const cause = lines.find((line) => /^\s*(error\b|×)/i.test(line)) ?? lines.at(-1) ?? "";
  return `${cause.trim()} (the log has the rest). If trying again does not help: ${OWN_INSTALL}`;
}
