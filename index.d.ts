// Generated from lib/ by `npm run typings`. Do not edit.

/** The model that will read the frames. A Pi or OMP model object works as it is. */
export interface Model {
	id: string;
	api?: string;
	provider?: string;
	/** Input kinds. A list without `"image"` makes every plan text only. */
	input?: readonly string[];
	/** Limits that Pi declares for the route. */
	inputLimits?: {
		maxRequestBytes?: number;
		images?: {
			maxPerRequest?: number;
			maxPerMessage?: number;
		};
	};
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
export type ShapeName = "sans9" | "sans13" | "sans15" | "11on16-bw" | "8on22-bw" | "8on16-bw" | "8x13-bw" | "doc-8on16-bw" | "doc-8on16-sent" | "doc-8on16-sent-dim" | "silver16-bw";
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
interface Text$1 {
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
	blocks: (Text$1 | Page | Picture)[];
}
export interface Replay extends PlanFigures {
	blocks: (Text$1 | Frame | Picture)[];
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
	segments: [
		string,
		number
	][];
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
	crowded?: {
		images: number;
		maxEdge: number;
	};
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
/** Lays messages out as text and pages within a budget, without storing anything. */
export declare function planArchive<M extends Message>(messages: readonly M[], options?: PlanOptions): Promise<Plan>;
/** Draws a text, or the pages of a plan, as PNG frames. */
export declare function renderFrames(input: string | readonly Page[], options?: RenderOptions): Promise<Frame[]>;
/** Archives messages exactly, and returns the blocks that stand in for the whole archive. */
export declare function compact<M extends Message>(messages: readonly M[], options?: CompactOptions): Promise<Compaction>;
/** Gives the blocks for a checkpoint, fitted to the model and budget of the moment. */
export declare function replay(checkpoint: Checkpoint, options?: ReplayOptions): Promise<Replay>;
/** Lists, reads or searches the exact text behind a checkpoint, a page at a time. */
export declare function recall(checkpoint: Checkpoint, request: RecallRequest, store?: StoreOptions & CallOptions): Promise<RecallResult>;
/** Removes a store's cached frames and the leftovers of interrupted writes. It never removes a segment. */
export declare function cleanUp(store: CallOptions & {
	dir: string;
}): Promise<{
	files: number;
	bytes: number;
}>;
/** Frees a memory-only archive: this checkpoint, and every other that shares a segment with it, stops working. */
export declare function release(checkpoint: Checkpoint): Promise<void>;
/** Prices messages as they are, with the estimator that plans use. */
export declare function measure<M extends Message>(messages: readonly M[], options?: ReaderOptions & CallOptions): Promise<Measure>;
/** Tells which shape, frame size, price and limits a model gets, and which rules gave them. */
export declare function resolveShape(model?: Model, options?: Omit<ReaderOptions, "model">): Resolution;
/** The built-in shapes. */
export declare function shapes(): Record<ShapeName, Shape>;
/** Estimates what a text costs a model. */
export declare function textTokens(text: string, options?: ReaderOptions): number;
/** Prices an image of the given size in pixels, after any resizing by the provider. */
export declare function imageTokens(width: number, height: number, options?: ReaderOptions): number;
export type ErrorCode = "INVALID_ARGUMENT" | "TOO_LARGE" | "NO_GAIN" | "BAD_SIGNATURE" | "UNSUPPORTED_VERSION" | "ARCHIVE_DAMAGED" | "STORE_FAILED" | "ADDON_MISSING" | "ASK_FAILED" | "INTERNAL";
/** Every failure of this package but an abort. `code` is stable; the message is for people. */
export declare class SnapcompactError extends Error {
	readonly name = "SnapcompactError";
	readonly code: ErrorCode;
	constructor(code: ErrorCode, message: string, options?: {
		cause?: unknown;
	});
}
/** Tokens that a provider billed for one request. Pi's and OMP's `usage` works as it is. */
export interface Usage {
	/** Input tokens that neither came from the cache nor went into it. */
	input?: number;
	output?: number;
	cacheRead?: number;
	cacheWrite?: number;
}
/** Dollars for a million tokens. A cache price that is 0 or missing is taken to be the input price. */
export interface Prices {
	input: number;
	output: number;
	cacheRead?: number;
	cacheWrite?: number;
}
/** Sends the blocks as one user message, with no history and no tools, and resolves to the model's reply. */
export type Ask = (blocks: (Text$1 | Frame)[], options: {
	signal?: AbortSignal;
}) => Promise<string | {
	text: string;
	usage?: Usage;
}>;
/** The request that is about to be sent. */
export interface Progress {
	/** From 1. */
	request: number;
	/** The most that the run will send. */
	requests: number;
	/** What the request is for, such as `reading sans9, page 2`. */
	step: string;
}
export interface EvaluationOptions extends Pick<ReaderOptions, "frameSize" | "route"> {
	/** A Pi or OMP model works as it is, prices included. */
	model: Model & {
		cost?: Prices;
		contextWindow?: number;
	};
	/** Repeats a run's pages and values. Default: fresh ones. */
	seed?: number;
	/** An abort rejects the call at once with the signal's reason, and no further request is sent. */
	signal?: AbortSignal;
}
export interface AskOptions {
	ask: Ask;
	onProgress?: (progress: Progress) => void;
}
export interface CalibrateOptions extends EvaluationOptions, AskOptions {
}
export interface BenchmarkSetup extends EvaluationOptions, Pick<ReaderOptions, "shape"> {
	/** The size of the synthetic session. Default 100,000, or less to fit the model's `contextWindow`. */
	chars?: number;
	/** Limits on the arm that uses frames. */
	budget?: Budget;
}
export interface BenchmarkOptions extends BenchmarkSetup, AskOptions {
}
/** Requests, their tokens and their price. */
export interface Spending {
	requests: number;
	inputTokens: number;
	outputTokens: number;
	/** Dollars, when the model has prices. */
	cost?: number;
}
/** How a model read one shape. */
export interface ShapeResult {
	shape: ShapeName;
	/** Values read exactly, on each page. */
	pages: number[];
	exact: number;
	asked: number;
	charsPerToken: number;
	passed: boolean;
}
export interface Calibration {
	/** The densest shape that passed. Missing when none was read well enough. */
	shape?: ShapeName;
	/** The frame width in pixels at which `shape` was read. */
	frameSize?: number;
	/** What the provider billed for a full frame of `shape`, when it reported usage. */
	frameTokens?: number;
	/** What `auto` gives this model without a calibration. */
	defaultShape: ShapeName;
	/** Values that a shape had to give exactly, over its two pages. */
	passMark: number;
	/** The default first, then the others in the order tried. Empty for a model that takes no images. */
	results: ShapeResult[];
	/** The provider and the model id. */
	route: string;
	seed: number;
	spent: Spending;
}
/** One way to carry a history. */
export interface Arm {
	name: "raw" | "transcript" | "summary" | "frames";
	/** Planted values that the model gave exactly. */
	exact: number;
	/** Planted values that the arm still holds. Cutting or summarising dropped the rest. */
	held: number;
	asked: number;
	/** What making the arm took. */
	oneTime: Spending & {
		milliseconds: number;
	};
	tokensPerTurn: number;
	/** Dollars a turn once the prefix is cached, when the model has prices. */
	costPerTurn?: number;
	/** The first turn by which the arm has used no more tokens than `raw`. Missing for `raw`, and when it never does. */
	breakEvenTurn?: number;
	/** The same in money, with the cache write that a new prefix needs. */
	costBreakEvenTurn?: number;
}
interface Report$1 {
	/** `raw`, `transcript`, `summary` and `frames`, in that order. */
	arms: Arm[];
	/** The name of the shape used, or `custom`. */
	shape: string;
	/** Images in the `frames` arm. */
	frames: number;
	/** The size of the session. */
	chars: number;
	/** True when the provider reported no usage, so that token counts are estimates. */
	estimate: boolean;
	/** The provider and the model id. */
	route: string;
	seed: number;
	spent: Spending;
}
/** What a calibration file holds for one route. */
export interface SavedCalibration {
	shape: ShapeName;
	frameSize: number;
	frameTokens?: number;
	exact: number;
	asked: number;
	/** The day of the calibration, as YYYY-MM-DD. */
	date: string;
}
/** Tells the user what a run will spend, before it starts. */
export declare function describePreview({ requests, inputTokens, outputTokens, cost }: Spending): string;
export declare function describeCalibration(calibration: Calibration): string;
export declare function describeBenchmark({ route, arms, shape, frames, chars, estimate, spent }: Report$1): string;
/** The calibration saved for a model's route, if there is one. */
export declare function loadCalibration(file: string, model: Model): SavedCalibration | undefined;
/** Saves a result for its route. A result without a shape removes what the route had earned before. */
export declare function saveCalibration(file: string, calibration: Calibration): SavedCalibration | undefined;
/** Returns a route to its default shape and price. True when it had a calibration. */
export declare function removeCalibration(file: string, model: Model): boolean;
/** True once for each route that takes images and was never calibrated, so that a host mentions the command once. */
export declare function suggestCalibration(file: string, model: Model): boolean;
/**
 * Gives `auto` the calibrated shape, at the frame size that was read and the price that was billed.
 * A shape or price that the user chose wins. So does a larger frame size, of which the calibration says nothing.
 */
export declare function applyCalibration<O extends ReaderOptions>(options: O, saved: SavedCalibration | undefined): O;
/** Finds the densest shape that a model reads as exactly as its default, in at most 8 requests. */
export declare function calibrate(options: CalibrateOptions): Promise<Calibration>;
/** The most that `calibrate` is likely to spend, apart from the model's thinking. It sends nothing. */
export declare function previewCalibration(options: EvaluationOptions): Promise<Spending>;
/** Compares raw text, a transcript, a summary and frames on a synthetic session, in 5 requests. */
export declare function benchmark(options: BenchmarkOptions): Promise<Report$1>;
/** What `benchmark` is likely to spend, apart from the model's thinking. It sends nothing. */
export declare function previewBenchmark(options: BenchmarkSetup): Promise<Spending>;

export {
	Report$1 as Report,
	Text$1 as Text,
};

export {};
