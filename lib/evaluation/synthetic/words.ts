/** Names for an imaginary codebase. Combining them gives text that looks alike throughout and does not repeat. */
import type { Random } from "../random.js";

export const HEX = "0123456789abcdef";
export const DIGITS = "0123456789";
export const LETTERS_AND_DIGITS = `ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz${DIGITS}`;

const list = (words: string): string[] => words.trim().split(/\s+/);

const NOUNS = list(`
  account address adapter alert archive asset audit backlog badge balance batch billing branch bucket budget buffer
  bundle cache carrier catalog channel chunk claim client cluster column comment config contract coupon cursor customer
  dataset deadline delivery device digest discount document domain draft driver endpoint entry event export feature
  field filter folder format gateway grant group handler header history image index inventory invoice job journal label
  layout lease ledger limit listener locale lock manifest member message metric migration module network node offset
  order owner packet parcel parser partition payload payment peer permit pipeline plan policy pool price profile project
  query queue quota range receipt record refund region registry release replica report request resource response review
  role route rule sample schedule schema scope segment sensor server session shard shipment signal snapshot socket source
  status stream summary table target task template tenant thread ticket timer topic trace upload user vendor version
  volume wallet warehouse webhook window worker zone`);

const VERBS = list(`
  accept append apply build cancel check clear close collect compare compute convert create decode delete dispatch drain
  emit encode expand fetch find flush format group import insert load lookup mark match merge move normalize open parse
  patch prepare publish read rebuild refresh register reject remove render replace reset resolve restore retry save scan
  select send sort split start store submit sync track trim update validate verify watch write`);

const ADJECTIVES = list(`
  active base cached closed current daily default dirty empty expired external failed final first global hidden idle
  initial internal invalid last latest legacy local locked main missing nested new next old optional parent partial
  pending primary private public raw recent remote shared signed stale total unique unknown valid`);

const FOLDERS = list("src lib app packages/core packages/web services/api services/jobs internal tests scripts");

export const noun = (random: Random): string => random.pick(NOUNS);
export const verb = (random: Random): string => random.pick(VERBS);
export const adjective = (random: Random): string => random.pick(ADJECTIVES);
export const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

export const variable = (random: Random): string => adjective(random) + capital(noun(random));
export const method = (random: Random): string => verb(random) + capital(noun(random));
export const typeName = (random: Random): string => capital(noun(random)) + capital(noun(random));
export const snake = (random: Random): string => `${adjective(random)}_${noun(random)}`;

export function path(random: Random, extension = random.pick(["ts", "ts", "py", "yaml"])): string {
  const name = `${noun(random)}${extension === "py" ? "_" : "-"}${noun(random)}`;
  return `${random.pick(FOLDERS)}/${noun(random)}/${name}.${extension}`;
}
