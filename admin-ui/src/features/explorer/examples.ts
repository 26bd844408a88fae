// Operations to start from. None of them changes anything.

export const FIRST = `# Requests run as you, on real data.
# Ctrl+Space lists what can go at the cursor.
query Me {
  viewer {
    person { name }
    organisation { name }
  }
  projects(first: 10) {
    nodes { id key name }
  }
}
`;

export const examples = (projectId?: string) => ({
  "Who am I": { query: FIRST, variables: {} },
  "The latest entries": {
    query: `query Latest($projectId: ID) {
  entries(filter: { projectId: $projectId }, first: 10) {
    totalCount
    nodes { id type title version updatedAt }
  }
}
`,
    variables: { projectId },
  },
  "What the AI changed": {
    query: `query Changes($projectId: ID) {
  auditEvents(filter: { projectId: $projectId, actorKind: AI }, first: 10) {
    nodes { at summary stage task { key } }
  }
}
`,
    variables: { projectId },
  },
  "Follow passes as they end": {
    query: `subscription Follow {
  passNotifications {
    cursor
    pass { state project { key } }
  }
}
`,
    variables: {},
  },
});
