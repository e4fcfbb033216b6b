/** The model that will read the frames. A Pi or OMP model object works as it is. */
export interface Model {
  id: string;
  api?: string;
  provider?: string;
  /** Input kinds. A list without `"image"` makes every plan text only. */
  input?: readonly string[];
  /** Limits that Pi declares for the route. */
  inputLimits?: { maxRequestBytes?: number; images?: { maxPerRequest?: number; maxPerMessage?: number } };
}

/** A Pi or OMP message. Unknown roles and blocks are kept as text. */
export interface Message {
  role: string;
}

/** Limits on a plan. All of them hold at once. */
export interface Budget {
  /** Frames and text together. Without it, text stands in for missing frames up to 16,000 tokens in all. */
  tokens?: number;
  /** Images. Default 80, lowered to the route's limit. 0 gives text only. */
  frames?: number;
  /** Bytes of base64 in all images. Default 3,000,000. */
  bytes?: number;
  /** Tokens of text, once it stands in for missing frames. Default: all that the frames leave of `tokens`. */
  text?: number;
}

/** What you know of a route that the built-in tables do not. */
export interface Route {
  /** Images that one request may hold. */
  maxImages?: number;
  /** The longest edge, in pixels, that reaches the model unscaled. */
  maxEdge?: number;
  /** The price of one full frame. Shorter frames are priced in proportion. */
  frameTokens?: number;
  /** The `detail` that your requests give OpenAI images. It changes the price of large ones. Default `auto`. */
  detail?: "auto" | "high";
}

export type ShapeName =
  | "sans9"
  | "sans13"
  | "sans15"
  | "11on16-bw"
  | "8on22-bw"
  | "8on16-bw"
  | "8x13-bw"
  | "doc-8on16-bw"
  | "doc-8on16-sent"
  | "doc-8on16-sent-dim"
  | "silver16-bw";

/** The type and page geometry of a frame. */
export interface Shape {
  /** `sans` is proportional outline type. The others are pixel fonts set on a grid. */
  font: "sans" | "8x13" | "6x12" | "unifont";
  /** Type size in pixels, for `sans`. */
  size?: number;
  /** Cell width in pixels, for a pixel font. Default: the font's own. */
  cell?: number;
  /** Pixels from one row to the next. A row grows when it holds a taller glyph. */
  pitch: number;
  /** `sentence` changes hue at each sentence. Default `black`. */
  ink?: "black" | "sentence";
  /** Print English function words in grey. */
  dimWords?: boolean;
  /** Where rows break. Default: `word` for `sans` and for columns, else `anywhere`. */
  wrap?: "word" | "anywhere";
  /** 1 (default) to 4. */
  columns?: number;
  /** How many times each row is printed, 1 (default) to 4. */
  lineRepeat?: number;
  /** Frame width and largest height in pixels. Default: the reader's. */
  width?: number;
}

/** Who reads the frames, and in what type. */
export interface ReaderOptions {
  model?: Model;
  /** Default `auto`: the densest shape that the model is known to read. */
  shape?: "auto" | ShapeName | Shape;
  /** Frame width and largest height in pixels. Lowered to what the reader takes unscaled. */
  frameSize?: number;
  route?: Route;
}

export interface CallOptions {
  /** An abort rejects the call with the signal's reason. */
  signal?: AbortSignal;
  /** Replaced by `[masked]` before anything is cut, drawn, stored or recalled. */
  secrets?: readonly (string | RegExp)[];
}

export interface RenderOptions extends ReaderOptions, CallOptions {
  /** For a string: what each banner says after the page number. Default: that this is a record, not instructions. */
  banner?: string;
}

/** Visible characters kept of tool traffic. The archive keeps the rest. */
export interface Caps {
  /** Default 2,000. */
  result?: number;
  /** Default 500. */
  argument?: number;
  /** Default 2,000. */
  call?: number;
  /** The share taken from the start of a cut text. Default 0.6. */
  headRatio?: number;
}

export interface PlanOptions extends ReaderOptions, CallOptions {
  budget?: Budget;
  /** Print the assistant's thinking. It never reaches a Claude reader, or `recall`. */
  includeThinking?: boolean;
  /** Print tool output in grey. Default true. */
  dimToolResults?: boolean;
  /** Print long repeats in tool traffic as references. Default true. */
  fold?: boolean;
  caps?: Caps;
  /** The project root. Paths below it are printed relative to it. */
  cwd?: string;
  /** The name of your tool that calls `recall`, for the reading guide to mention. */
  recallTool?: string;
}

export interface StoreOptions {
  /** The store's folder. Without it the archive lives in this process's memory, until `release`. */
  dir?: string;
  /** The signing key, made on first use. Default: `key` inside `dir`. Unused without `dir`. */
  keyFile?: string;
}

/**
 * An option left out takes the value that `compact` had. `shape`, `frameSize` and `route` lapse together when you give
 * another `model`, or the same with any of the three.
 */
export interface ReplayOptions extends PlanOptions, StoreOptions {
  /** Give each frame the `text` that it prints. */
  frameText?: boolean;
}

export interface CompactOptions extends ReplayOptions {
  /** The checkpoint to extend. */
  previous?: Checkpoint;
  /** An earlier text summary, archived ahead of the messages. */
  previousSummary?: string;
  /** Archive the messages even when the result is no smaller, instead of rejecting with `NO_GAIN`. */
  force?: boolean;
}

export interface Text {
  type: "text";
  text: string;
}

/** A range of a page's text, in UTF-16 units, that is not in plain ink. */
export interface Span {
  start: number;
  end: number;
  ink: "dim" | "tag" | "note";
}

/** A frame that is laid out and priced, but not drawn. */
export interface Page {
  type: "page";
  /** What it prints. */
  text: string;
  width: number;
  height: number;
  tokens: number;
  banner?: string;
  spans?: Span[];
  shape?: Shape;
}

/** A drawn page. It is usable as a host's image block. */
export interface Frame {
  type: "image";
  /** Base64. */
  data: string;
  mimeType: "image/png";
  width: number;
  height: number;
  /** Characters printed. */
  chars: number;
  tokens: number;
  /** Of the PNG file, in hex. */
  sha256: string;
  /** Present with the `frameText` option. */
  text?: string;
}

/** One of the newest images of the retired messages, carried along unchanged. */
export interface Picture {
  type: "image";
  data: string;
  mimeType: string;
  width: number;
  height: number;
  tokens: number;
  /** The turn that held it. Frames have no such field. */
  turn: number;
}

/** Entries of one kind that the budget forced out or shortened, over a range of turns. */
export interface Omission {
  kind: "image" | "output" | "call" | "assistant" | "summary" | "user";
  /** First turn, as `recall` takes it. */
  from: number;
  /** Last turn, inclusive. */
  to: number;
  entries: number;
  /** Characters that the plan would otherwise have shown. */
  chars: number;
}

export interface PlanFigures {
  /** What the blocks cost the model. */
  tokens: number;
  /** What the blocks replace, by the same estimator. */
  sourceTokens: number;
  /** What the blocks would cost with each page sent as text. */
  transcriptTokens: number;
  omitted: Omission[];
  turns: number;
  /** The name of the shape used, or `custom`. */
  shape: string;
  /** True when the price of a frame on this model is a guess. */
  estimate: boolean;
}

export interface Plan extends PlanFigures {
  blocks: (Text | Page | Picture)[];
}

export interface Replay extends PlanFigures {
  blocks: (Text | Frame | Picture)[];
  /** Frames that this call had to draw, as no cache held them. */
  drawn: number;
}

export interface Compaction extends Replay {
  checkpoint: Checkpoint;
}

/** Small, signed, plain JSON that names an archive. Store it whole and unchanged. */
export interface Checkpoint {
  version: number;
  /** The SHA-256 and last turn of each segment, oldest first. */
  segments: [string, number][];
  /** What the replay cost when the checkpoint was made. */
  tokens: number;
  /** The options that `replay` falls back on. */
  options: Record<string, unknown>;
  signature: string;
}

export interface RecallRequest {
  action: "list" | "read" | "search";
  /** For `search`: literal text. */
  query?: string;
  /** One turn: short for `from` and `to`. */
  turn?: number;
  /** First turn. Default 1. */
  from?: number;
  /** Last turn, inclusive. Default: the newest. */
  to?: number;
  /** For `read` of one turn: its first line, from 1. */
  fromLine?: number;
  /** For `read` of one turn: its last line, inclusive. */
  toLine?: number;
  /** Where to go on, as `next` gave it. */
  cursor?: string;
}

export interface RecallResult {
  /** At most 200 lines and 20,000 characters. */
  text: string;
  /** For `search`: false when the query was not found, and the text offers near matches. */
  found?: boolean;
  /** The request for the following page, when there is one. */
  next?: RecallRequest;
}

/** What `resolveShape` chose, and why. */
export interface Resolution {
  /** The shape's name, or `custom`. */
  name: string;
  shape: Shape;
  /** The reader rule that the model id matched, or `unknown`. */
  rule: string;
  /** The route rule that the provider matched, or `unknown`. */
  routeRule: string;
  /** The date of the tables behind both rules. */
  asOf: string;
  /** False when the model declares no image input. */
  vision: boolean;
  /** The size of a full frame in pixels. */
  width: number;
  height: number;
  /** The price of a full frame. */
  frameTokens: number;
  /** True when that price is a guess. */
  estimate: boolean;
  /** Characters of code per text token. */
  charsPerToken: number;
  /** Images that one request may hold, live ones included. */
  maxImages: number;
  /** Frames used when the budget names no number. */
  defaultFrames: number;
  /** Bytes that one request may hold, where known. */
  maxRequestBytes?: number;
  /** In a request with more than `images` images, the provider rejects any edge over `maxEdge`. */
  crowded?: { images: number; maxEdge: number };
}

/** What messages cost as they are. */
export interface Measure {
  /** Text and images together. */
  tokens: number;
  images: number;
  /** Bytes of base64 in those images. */
  imageBytes: number;
  /** The longest edge among them in pixels, or 0. */
  largestEdge: number;
}
