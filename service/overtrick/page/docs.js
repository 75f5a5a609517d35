// Without `validatorUrl: null`, Swagger UI would call an outside service.
SwaggerUIBundle({ url: "openapi.yaml", dom_id: "#reference", validatorUrl: null, deepLinking: true });
