echo "${{ vars.greeting }} ${USER} $${{ x }}" ${{ args.port }} ${{ resources.orders.url }}
