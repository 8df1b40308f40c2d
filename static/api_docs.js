"use strict";

SwaggerUIBundle({
  dom_id: "#swagger",
  url: document.getElementById("swagger").dataset.schema,
  docExpansion: "none",
  validatorUrl: null,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, ...csrfHeaders() } }),
});
