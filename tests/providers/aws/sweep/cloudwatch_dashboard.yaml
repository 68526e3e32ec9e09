key: {name: it}
base: {dashboard_body: '{"widgets": []}'}
emulators: [moto, ministack]
reads:
  it: [get_dashboard, {DashboardName: it}]
exists: it.DashboardBody
steps:
  - set: {dashboard_body: {widgets: [{type: text, width: 6, properties: {markdown: Olá}}]}}
    see: {"it.DashboardBody.widgets[].[width, properties.markdown]": [[6, Olá]]}
