default:
  providers: {aws: {region: eu-west-1}}
  parameters: [tag]
  removed: {old: force}
  resources:
    orders: {key: {name: orders}}
    alerts: {key: {name: hello}}
  outputs:
    file: |
      echo "${{ vars.greeting }} ${USER} $${{ x }}" ${{ args.port }} ${{ resources.orders.url }}
    template: |
      echo "hello ${USER} ${{ x }}" 80 <resources.orders.url>
