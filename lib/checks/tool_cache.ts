const TOOL_CACHE =
  /(?:^|\/)(?:__pycache__|\.\w+_cache|\.hypothesis|\.nyc_output|\.tap|node_modules)\/|(?:^|\/)\.coverage(?:\.[^/]+)?$/;

/** What runners leave behind in a project that has not thought to ignore it. It is never anybody's work. */
export function isToolCache(path: string): boolean {
  return TOOL_CACHE.test(path);
}
