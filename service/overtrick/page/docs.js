// Swagger UI offers only a file picker for a binary body, so here an audit's is shown as text.
const auditsAsText = () => ({
  statePlugins: { spec: { wrapActions: { updateJsonSpec: (update) => (spec) => {
    const body = spec.paths["/v1/audits"].post.requestBody;
    const { "application/octet-stream": file, ...others } = body.content;
    body.content = { "text/plain": { schema: { type: "string" }, example: file.example }, ...others };
    return update(spec);
  } } } },
});

// Without `validatorUrl: null`, Swagger UI would call an outside service.
SwaggerUIBundle({ url: "openapi.yaml", dom_id: "#reference", validatorUrl: null, deepLinking: true, plugins: [auditsAsText] });
