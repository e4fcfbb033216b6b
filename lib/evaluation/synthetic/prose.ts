/** What the user and the assistant say, and what comments say. */
import type { Random } from "../random.js";
import { adjective, capital, method, noun, path, typeName, variable, verb } from "./words.js";

type Sentence = (random: Random) => string;

const thing: Sentence = (r) => `the ${adjective(r)} ${noun(r)}`;

const REQUESTS: Sentence[] = [
  (r) => `Can you make ${method(r)} ${verb(r)} ${thing(r)} before it touches the ${noun(r)}?`,
  (r) =>
    `${capital(thing(r))} is still ${adjective(r)} after we ${verb(r)} a ${noun(r)}, about 1 run in ${r.int(3, 90)}.`,
  (r) => `Don't change ${path(r)}; the ${noun(r)} team depends on it.`,
  (r) => `Please add a test that covers ${thing(r)} with ${r.int(2, 5000)} ${noun(r)} rows.`,
  (r) => `why does ${typeName(r)} ${verb(r)} ${thing(r)} twice? look at ${path(r)} first`,
  (r) => `Keep ${variable(r)} under ${r.int(10, 900)} ms, and never ${verb(r)} ${thing(r)} in production.`,
  (r) => `Looks good. Next, rename ${method(r)} to ${method(r)} and ${verb(r)} ${thing(r)}.`,
];

const REMARKS: Sentence[] = [
  (r) => `I'll check how \`${method(r)}\` handles ${thing(r)}.`,
  (r) => `The cause is in ${path(r)}: \`${variable(r)}\` is read before we ${verb(r)} the ${noun(r)}.`,
  (r) => `\`${typeName(r)}\` does not ${verb(r)} ${thing(r)}, so ${thing(r)} stays ${adjective(r)}.`,
  (r) => `That leaves ${r.int(2, 40)} callers of \`${method(r)}\`, none of which needs ${thing(r)}.`,
  (r) => `It is safer to ${verb(r)} ${thing(r)} first and only then ${verb(r)} each ${noun(r)}.`,
  (r) => `Line ${r.int(5, 900)} compares \`${variable(r)}\` with \`${variable(r)}\`, which fails for ${thing(r)}.`,
  (r) => `Now the ${noun(r)} tests, to see whether ${thing(r)} is still ${adjective(r)}.`,
];

const CJK: Sentence[] = [
  (r) => `读取配置文件失败，已重试 ${r.int(2, 9)} 次，请检查 ${variable(r)} 的权限和路径。`,
  (r) => `订单 ${r.int(1000, 99999)} 的库存不足，${method(r)} 将在 ${r.int(2, 59)} 秒后重新同步。`,
  (r) => `如果缓存已经过期，就不要调用 ${method(r)}，直接从数据库查询最新记录。`,
  (r) => `接続がタイムアウトしました。${variable(r)} を確認して、${r.int(2, 59)} 秒後に再試行します。`,
  (r) => `${typeName(r)} の設定を保存できません。ファイルは別のプロセスが使用中です。`,
  (r) => `요청 ${r.int(2, 999)}건을 처리하지 못했습니다. ${method(r)} 로그를 확인하세요.`,
];

export const request: Sentence = (r) => r.several(1, 3, () => r.pick(REQUESTS)(r)).join(" ");
export const remark = (r: Random, most = 2): string => r.several(1, most, () => r.pick(REMARKS)(r)).join(" ");
export const comment: Sentence = (r) => `${capital(verb(r))} ${thing(r)} unless the ${noun(r)} is ${adjective(r)}.`;
export const cjkSentence: Sentence = (r) => r.pick(CJK)(r);
