/* What APIs call the parts of their paging. A live answer and an OpenAPI document are read with the same words. */

export type Path = readonly string[];

const PARAMETERS = {
  page: /^(?:page|page(?:number|num|no|nr|index)|(?:current|start|paging|pagination)page|p|pg)$/,
  offset:
    /^(?:(?:page|paging|pagination|result|results|start|record|row)?offset|skip(?:count)?|start(?:at|index|row|record|position)?|first(?:result|index|row)|from)$/,
  size: /^(?:(?:page|paging|pagination)?(?:limit|size)|(?:items|results|records|count|hits)?perpage|max(?:results?|items|records|count|rows|pagesize)?|top|take|count|rows|pagelen(?:gth)?|first)$/,
  token:
    /^(?:(?:next|start|page|paging|pagination|after)*(?:cursor|marker)|(?:next|page|paging|pagination|continuation|skip|scroll|start)+(?:token|key)|next(?:page)?|(?:page|starting)?after|continu(?:e|ation)|scrollid|pageinfo|bookmark|position)$/,
};

export type Role = keyof typeof PARAMETERS;

const NEXT = /^(?:odata)?next(?:page|records|results)?(?:url|uri|link|href|path|token|cursor|marker|key|id|offset|start)?$/;
const TOKEN =
  /^(?:(?:end|after|page|paging|pagination)?cursor|after|(?:continuation|page|pagination|skip)token|continu(?:e|ation)|scrollid|marker|bookmark)$/;
const LINK_PART = /^(?:href|url|uri|link|after|cursor|token|offset)$/;
const MORE =
  /^(?:has(?:more|next)(?:pages?|items|results|records|data)?|more(?:results|items|records|available|itemsincollection)?|(?:is)?truncated)$/;
const LAST = /^(?:(?:is)?last(?:page)?|done|endofstream)$/;
const SURE_TOTAL =
  /^(?:x?total(?:count|items|results|records|entries|elements|rows|hits|size|recordcount|itemcount)|odatacount|filteredtablerowscount|numfound|nbhits|xwptotal)$/;

/** A name with its case and punctuation set aside. */
export function squashed(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]+/g, "");
}

export function roleOf(parameter: string): Role | undefined {
  const name = squashed(parameter);
  return (Object.keys(PARAMETERS) as Role[]).find((role) => PARAMETERS[role].test(name));
}

/** 2 for a value that is plainly the next page's link or token, 1 for one that may be, and 0 for any other. */
export function nextness(path: Path): number {
  const [key = "", holder = ""] = path.map(squashed).reverse();
  if (NEXT.test(key) || (NEXT.test(holder) && LINK_PART.test(key))) return 2;
  return TOKEN.test(key) && !/^(?:prev|first|last|self)/.test(holder) ? 1 : 0;
}

/** What a flag of this name is on the last page, if it is one that tells. */
export function lastPageValue(key: string): boolean | undefined {
  if (MORE.test(squashed(key))) return false;
  return LAST.test(squashed(key)) ? true : undefined;
}

/** A bare `total` or `count` may be of pages, of money or of this page alone. */
export function isSureTotal(key: string): boolean {
  return SURE_TOTAL.test(squashed(key));
}
