"""People, their rights and clients, and what they have read."""

from readroom.web.page.routes import JsonRoute

ROUTES: dict[str, JsonRoute] = {}
