const KEYWORDS = `if else elif elsif for foreach while until unless switch case when match catch try except rescue return
  throw throws raise new delete typeof sizeof await async yield function func fun fn def class struct enum interface type
  const let var val in is as of not and or with assert import from export require super this self Self nil null None
  True False true false void go defer select range do end then pub mut impl use static public private protected`;

/** Mostly a standard library's or a test framework's, and on thousands of lines of any large repository. */
const EVERYWHERE = `get set add put has map filter find reduce each forEach some every any all push pop append remove
  clear size len length count keys values items entries join split slice sort concat includes contains indexOf replace
  trim strip format parse print println printf log info warn warning error debug trace call apply bind run main init
  __init__ constructor initialize open close read write send next first last min max sum abs str int float bool list dict
  tuple string number make copy clone into iter collect unwrap expect test it describe mock stream build of to at
  name value data id key text path result update create start stop finally resolve reject default lock unlock equals
  toString hashCode valueOf isEmpty startsWith endsWith toLowerCase toUpperCase getName getId getValue getKey
  getMessage getClass isinstance getattr hasattr to_string to_owned as_ref as_str is_empty is_some is_none into_iter
  map_err to_s to_i assertEquals assertTrue assertFalse assertNull assertNotNull assertThat assertEqual toBe toEqual
  String Object Array List Map Set Integer Long Boolean Number Date Promise Error Exception Optional Option Result Some
  Ok Err Vec Box Arc Any Dict Record Partial Override Test Context New Get Set Add Run Equal Errorf Sprintf Close NULL
  JSON Math Props React`;

const keywords = new Set(KEYWORDS.split(/\s+/));
const everywhere = new Set(EVERYWHERE.split(/\s+/));

export function isKeyword(word: string): boolean {
  return keywords.has(word);
}

export function isSearchable(name: string): boolean {
  return /^[A-Za-z_]\w{2,}$/.test(name) && !keywords.has(name) && !everywhere.has(name);
}

/** Made of several words, and so unlikely to mean two things by chance. */
export function isDistinctive(name: string): boolean {
  return name.length >= 8 && /[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z]|[A-Z]{2}[a-z]{2}/.test(name) && isSearchable(name);
}

/** Ruby's `valid?` and JavaScript's `#count` are searched as plain words. */
export function wordOf(name: string): string {
  return name.replace(/^[#@$]+|[?!=]$/g, "");
}

export function wordsIn(text: string): string[] {
  return text.match(/[A-Za-z_]\w*/g) ?? [];
}

/** Where the whole word first stands, or -1. */
export function indexOfWord(text: string, word: string): number {
  if (word === "") return -1;
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!/\w/.test((text[at - 1] ?? "") + (text[at + word.length] ?? ""))) return at;
  }
  return -1;
}

export function mentions(text: string, word: string): boolean {
  return indexOfWord(text, word) >= 0;
}

export function isConstructor(name: string, owner: string): boolean {
  return name === owner || /^(constructor|__init__|initialize|__construct|init)$/.test(name);
}

export function isConstant(name: string): boolean {
  return /^[A-Z][A-Z\d_]{3,}$/.test(name);
}

export function snakeCase(name: string): string {
  return name.replace(/(?<=[a-z\d])[A-Z]/g, "_$&").toLowerCase();
}
