// The site serves every static folder as one, so an app's "../vendor/" is the top-level one.
const VENDOR = new URL("../../../static/vendor/", import.meta.url);

export function resolve(specifier, context, next) {
  const library = specifier.match(/^(?:\.\.\/)+vendor\/(.*)/)?.[1];
  return next(library ? new URL(library, VENDOR).href : specifier, context);
}
