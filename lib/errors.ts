export type ErrorCode =
  | "INVALID_ARGUMENT"
  | "TOO_LARGE"
  | "NO_GAIN"
  | "BAD_SIGNATURE"
  | "UNSUPPORTED_VERSION"
  | "ARCHIVE_DAMAGED"
  | "STORE_FAILED"
  | "ADDON_MISSING"
  | "ASK_FAILED"
  | "INTERNAL";

/** Every failure of this package but an abort. `code` is stable; the message is for people. */
export class SnapcompactError extends Error {
  override readonly name = "SnapcompactError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}
