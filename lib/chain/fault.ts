/** What a provider's error says about the request that it answers. */

/** `refused` names no cause, and `unclear` may be an outage. */
export type Fault = "images" | "bytes" | "tokens" | "refused" | "unclear";

/** Nothing in the request caused these. */
const UNRELATED =
  /\b(401|402|429|529)\b|overloaded|rate.?limit|quota|billing|credit|api.?key|unauthori[sz]ed|ECONNREFUSED|ENOTFOUND|EAI_AGAIN/i;

/** The first that matches. A router answers 404 when none of its models takes images. */
const FAULTS: [RegExp, Fault | undefined][] = [
  [UNRELATED, undefined],
  [/\b(image|vision|multimodal|media)/i, "images"],
  [/\b40[34]\b/, undefined],
  [/too.(long|many tokens)|context.(length|window|size)|maximum prompt|token.*exceed|exceed.*token/i, "tokens"],
  [/\b413\b|too.large|exceeds the maximum size/i, "bytes"],
  [/^$|\b(400|415|422)\b|refus/i, "refused"],
];

/** An empty reply has the error "". Gives nothing where the request is not to blame. */
export function faultOf(error: string): Fault | undefined {
  const [, fault] = FAULTS.find(([pattern]) => pattern.test(error.slice(0, 2000))) ?? [undefined, "unclear"];
  return fault;
}
