"""Every URL in the URLconf, for the tests and the benchmark that must not forget one."""

from fnmatch import fnmatch

from django.urls import URLResolver, get_resolver, reverse


def _all_urls(resolver, prefix="", arguments=()):
    for entry in resolver.url_patterns:
        names = (*arguments, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            yield from _all_urls(entry, f"{prefix}{entry.namespace}:" if entry.namespace else prefix, names)
        else:
            yield prefix + entry.name, names


URLS = dict(_all_urls(get_resolver()))  # the names of each one's arguments


def url_of(name, things):
    return reverse(name, kwargs={argument: things[argument] for argument in URLS[name]})


def matches(name, patterns):
    return any(fnmatch(name, pattern) for pattern in patterns.split())
