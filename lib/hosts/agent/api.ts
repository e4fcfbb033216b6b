/** The part of Pi's and OMP's extension API that both share. Neither package is a dependency, so it is declared here. */
import type { Prices, Usage } from "../../evaluation/types.js";
import type { Json } from "../../session/entry.js";
import type { Model, Text } from "../../types.js";

export interface AgentModel extends Model {
  contextWindow?: number | null;
  cost?: Prices;
}

export interface Image {
  type: "image";
  data: string;
  mimeType: string;
}

export type Content = Text | Image;

export interface AgentMessage extends Json {
  role: string;
  content?: string | (Json & { type: string })[] | Content[];
}

export interface Reply extends AgentMessage {
  content: (Json & { type: string; text?: string })[];
  stopReason: string;
  errorMessage?: string;
  usage: Required<Usage>;
}

export interface SessionEntry extends Json {
  type: string;
  id: string;
}

export interface Context {
  cwd: string;
  hasUI: boolean;
  mode: string;
  model?: AgentModel;
  /** Pi only: aborts with the running turn. */
  signal?: AbortSignal;
  modelRegistry: unknown;
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getHeader(): { parentSession?: string } | null;
    getLeafId(): string | null;
    getBranch(): SessionEntry[];
  };
  ui: {
    notify(message: string, level: Level): void;
    setStatus(key: string, text: string | undefined): void;
    setWidget(key: string, lines: string[] | undefined): void;
    confirm(title: string, message: string): Promise<boolean>;
    onTerminalInput(handler: (data: string) => { consume: boolean } | undefined): () => void;
  };
  isProjectTrusted(): boolean;
  getSystemPrompt(): string | string[];
}

export type Level = "info" | "warning" | "error";

export interface Preparation {
  firstKeptEntryId: string;
  messagesToSummarize: AgentMessage[];
  turnPrefixMessages: AgentMessage[];
  isSplitTurn: boolean;
  tokensBefore: number;
  previousSummary?: string;
  /** OMP only. */
  previousPreserveData?: Json;
  /** `strategy` is OMP's chosen method. */
  settings: { strategy?: string };
}

export interface CompactEvent {
  preparation: Preparation;
  branchEntries: SessionEntry[];
  customInstructions?: string;
  signal: AbortSignal;
}

export interface ExtensionApi {
  on<Event>(name: string, handler: (event: Event, context: Context) => unknown): void;
  registerTool(tool: object): void;
  registerCommand(name: string, command: object): void;
  appendEntry(customType: string, data: unknown): void;
  sendMessage(message: object, options: { triggerTurn: boolean; deliverAs: "followUp" | "nextTurn" }): void;
  getActiveTools(): string[];
  getAllTools(): { name: string; description: string; parameters: unknown }[];
}
