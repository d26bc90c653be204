"""Find the tools that fit a request, by their words and optionally by their meaning."""

from schemagen.search.index import Embed, SearchIndex
