version: "1.0"
name: Shopify
title: Shopify
description: Orders, their lines, transactions and refunds, customers, products and stock, from the GraphQL Admin API.
docUrl: https://shopify.dev/docs/api/admin-graphql
x-catalog: { maturity: ALPHA }

parameters:
  Shop:
    requiredType: string
    isRequired: true
    description: The part of the store's address before .myshopify.com, shown under Settings → Domains.
  AuthType:
    requiredType: string
    default: client_credentials
    enum: [client_credentials, access_token]
    label: Sign in with
    description: >-
      Either way the app needs the scopes read_orders, read_all_orders, read_customers, read_products, read_inventory and
      read_locations. Without read_all_orders, no orders are loaded, as Shopify would hide those older than 60 days.
  ClientId:
    requiredType: string
    visibleWhen: &app { parameter: AuthType, values: [client_credentials] }
    description: From the Settings of an app that you made in the Dev Dashboard and installed on the store.
  ClientSecret: { requiredType: string, visibleWhen: *app, description: Beside the client id. }
  AccessToken:
    requiredType: string
    visibleWhen: { parameter: AuthType, values: [access_token] }
    description: The Admin API access token (shpat_…) of an app that was made in the store's admin.

baseUrl: "https://{{ parameters.Shop }}.myshopify.com/admin/api/2026-10"
allowedHosts: ["*.myshopify.com"]
authentication:
  type: selective
  selectionParameter: AuthType
  authenticators:
    client_credentials:
      type: oauth2
      grantType: client_credentials
      tokenUrl: "https://{{ parameters.Shop }}.myshopify.com/admin/oauth/access_token"
      clientId: "{{ parameters.ClientId }}"
      clientSecret: "{{ parameters.ClientSecret }}"
      inject: { into: header, name: X-Shopify-Access-Token, format: "{{ auth.token }}" }
    access_token:
      type: apiKey
      inject: { into: header, name: X-Shopify-Access-Token, format: "{{ parameters.AccessToken }}" }
# Shopify limits the cost of queries, not their number: a bucket refills at 100 points a second or more.
concurrency: 2

x-shared:
  - &string { type: string }
  - &integer { type: integer }
  - &boolean { type: boolean }
  - &time { type: datetime }
  - &money { type: decimal }
  # The lookback covers the delay of the search index.
  - &updated { strategy: cursor, cursorPath: [updatedAt], lookback: PT30M }
  - &whole { incremental: null, isFullRefresh: true }
  # Lists inside lists are cut short in a query, but not in a bulk operation.
  - &bulk
    type: async
    poll: &poll
      path: /graphql.json
      graphql:
        query: "query($id: ID!) { job: bulkOperation(id: $id) { status errorCode url } }"
        variables: { id: "{{ job.id }}" }
      statusPath: [data, job, status]
      readyValue: COMPLETED
      failedValues: [FAILED, CANCELED, EXPIRED]
      resultUrlPath: [data, job, url]
      backoff: { initialMs: 1000, maxAttempts: 1500 }
    download: { responseFormat: jsonl, allowMissing: true }
  - &submit { path: /graphql.json, jobIdPath: [data, run, bulkOperation, id] }
  - &run "mutation($query: String!) { run: bulkOperationRunQuery(query: $query) { bulkOperation { id } userErrors { message } } }"
  - &destroyed
    incremental: { strategy: cursor, cursorPath: [createdAt], lookback: PT30M }
    fields: { id: { type: string, dataPath: subjectId } }
  - &events >-
    query($after: String, $query: String) { page: events(first: 250, after: $after, query: $query, sortKey: CREATED_AT) {
    pageInfo { hasNextPage endCursor } nodes { createdAt ... on BasicEvent { subjectId } } } }

defaults:
  request: { path: /graphql.json, graphql: { variables: { query: "updated_at:>='{{ cursor.start }}'" } } }
  recordSelector: { recordPath: [data, page, nodes] }
  pagination: { preset: relay }
  incremental: *updated
  uniqueKeys: [id]
  fields: { id: *string }
  errorHandler:
    responseFilters:
      - { bodyMatch: { path: [errors, 0, extensions, code], equals: THROTTLED }, action: THROTTLE, backoff: { type: constant, delayMs: 3000 } }
      - { bodyMatch: { path: [errors, 0, extensions, code], equals: INTERNAL_SERVER_ERROR }, action: RETRY }
      - { bodyMatch: { path: [data, run, userErrors, 0, message], contains: already in progress }, action: THROTTLE }
      - { bodyMatch: { path: [data, run, userErrors, 0] }, action: FAIL }
      - { bodyMatch: { path: [errors, 0] }, httpCodes: [200], action: FAIL }
      - bodyMatch: { path: [data, app, accessScopes], notContains: read_all_orders }
        action: FAIL
        message: >-
          The app lacks the scope read_all_orders, so Shopify would give only the orders of the last 60 days. Grant it or, to do
          without the older ones, copy the connector and make this filter's action WARN.

nodes:
  orders:
    overview: Amounts are in the store's currency.
    request:
      graphql:
        query: >-
          query($after: String, $query: String) { page: orders(first: 50, after: $after, query: $query, sortKey: UPDATED_AT) {
          pageInfo { hasNextPage endCursor } nodes { id name createdAt processedAt updatedAt cancelledAt cancelReason test tags
          sourceName discountCodes currencyCode displayFinancialStatus displayFulfillmentStatus customer { id }
          shippingAddress { countryCodeV2 provinceCode city } subtotalPriceSet { ...money } totalDiscountsSet { ...money }
          totalShippingPriceSet { ...money } totalTaxSet { ...money } totalPriceSet { ...money } totalRefundedSet { ...money } } }
          app: currentAppInstallation { accessScopes { handle } } }
          fragment money on MoneyBag { shopMoney { amount } }
    deletes: { node: deleted_orders }
    fields:
      name: *string
      customer_id: { type: string, dataPath: customer.id }
      financial_status: { type: string, dataPath: displayFinancialStatus }
      fulfillment_status: { type: string, dataPath: displayFulfillmentStatus }
      currency: { type: string, dataPath: currencyCode }
      subtotal: { <<: *money, dataPath: subtotalPriceSet.shopMoney.amount }
      discounts: { <<: *money, dataPath: totalDiscountsSet.shopMoney.amount }
      shipping: { <<: *money, dataPath: totalShippingPriceSet.shopMoney.amount }
      tax: { <<: *money, dataPath: totalTaxSet.shopMoney.amount }
      total: { <<: *money, dataPath: totalPriceSet.shopMoney.amount }
      refunded: { <<: *money, dataPath: totalRefundedSet.shopMoney.amount }
      discount_codes: { type: array, dataPath: discountCodes }
      shipping_address: { type: object, dataPath: shippingAddress }
      source_name: { type: string, dataPath: sourceName }
      tags: { type: array }
      test: *boolean
      cancel_reason: { type: string, dataPath: cancelReason }
      cancelled_at: { <<: *time, dataPath: cancelledAt }
      processed_at: { <<: *time, dataPath: processedAt }
      created_at: &createdAt { <<: *time, dataPath: createdAt }
      updated_at: &updatedAt { <<: *time, dataPath: updatedAt }

  order_lines:
    retriever:
      <<: *bulk
      poll:
        <<: *poll
        graphql:
          query: >-
            query($id: ID!) { job: bulkOperation(id: $id) { status errorCode url } app: currentAppInstallation { accessScopes { handle } } }
          variables: { id: "{{ job.id }}" }
      submit:
        <<: *submit
        graphql:
          query: *run
          variables:
            query: >-
              { orders(query: "updated_at:>='{{ cursor.start | default: "2000-01-01T00:00:00Z" }}'") { edges { node { id updatedAt
              lineItems { edges { node { id title sku quantity currentQuantity product { id } variant { id }
              originalUnitPriceSet { shopMoney { amount } } discountAllocations { allocatedAmountSet { shopMoney { amount } } }
              } } } } } } }
    # The orders' own lines in the file only move the cursor.
    recordFilter: &nested { path: [__parentId], operator: isNotNull }
    fields:
      order_id: { type: string, dataPath: __parentId }
      product_id: { type: string, dataPath: product.id }
      variant_id: { type: string, dataPath: variant.id }
      title: *string
      sku: *string
      quantity: *integer
      current_quantity: { type: integer, dataPath: currentQuantity }
      unit_price: { <<: *money, dataPath: originalUnitPriceSet.shopMoney.amount }
      discount_allocations: { type: array, dataPath: discountAllocations }

  transactions:
    request:
      graphql:
        query: >-
          query($after: String, $query: String) { page: orders(first: 100, after: $after, query: $query, sortKey: UPDATED_AT) {
          pageInfo { hasNextPage endCursor } nodes { order_id: id updatedAt
          transactions { id kind status gateway test processedAt amountSet { shopMoney { amount } } } } }
          app: currentAppInstallation { accessScopes { handle } } }
    transformations: [{ type: explode, path: [transactions], keep: [order_id] }]
    fields:
      order_id: *string
      kind: *string
      status: *string
      gateway: *string
      test: *boolean
      amount: { <<: *money, dataPath: amountSet.shopMoney.amount }
      processed_at: { <<: *time, dataPath: processedAt }

  refunds:
    request:
      graphql:
        query: >-
          query($after: String, $query: String) { page: orders(first: 100, after: $after, query: $query, sortKey: UPDATED_AT) {
          pageInfo { hasNextPage endCursor } nodes { order_id: id updatedAt
          refunds { id note createdAt totalRefundedSet { shopMoney { amount } } } } }
          app: currentAppInstallation { accessScopes { handle } } }
    transformations: [{ type: explode, path: [refunds], keep: [order_id] }]
    fields:
      order_id: *string
      note: *string
      amount: { <<: *money, dataPath: totalRefundedSet.shopMoney.amount }
      created_at: *createdAt

  customers:
    request:
      graphql:
        query: >-
          query($after: String, $query: String) { page: customers(first: 150, after: $after, query: $query, sortKey: UPDATED_AT) {
          pageInfo { hasNextPage endCursor } nodes { id firstName lastName state tags numberOfOrders createdAt updatedAt
          defaultEmailAddress { emailAddress } amountSpent { amount } defaultAddress { countryCodeV2 provinceCode city } } } }
    # Shopify matches a customer's updated_at by whole days.
    incremental: { <<: *updated, lookback: P1D }
    deletes: &weekly { sweepEvery: P7D }
    fields:
      first_name: { type: string, dataPath: firstName }
      last_name: { type: string, dataPath: lastName }
      email: { type: string, dataPath: defaultEmailAddress.emailAddress }
      address: { type: object, dataPath: defaultAddress }
      state: *string
      tags: { type: array }
      orders_count: { type: integer, dataPath: numberOfOrders }
      amount_spent: { <<: *money, dataPath: amountSpent.amount }
      created_at: *createdAt
      updated_at: *updatedAt

  products:
    request:
      graphql:
        query: >-
          query($after: String, $query: String) { page: products(first: 250, after: $after, query: $query, sortKey: UPDATED_AT) {
          pageInfo { hasNextPage endCursor } nodes { id title handle vendor productType status tags createdAt updatedAt } } }
    deletes: { node: deleted_products }
    fields:
      title: *string
      handle: *string
      vendor: *string
      product_type: { type: string, dataPath: productType }
      status: *string
      tags: { type: array }
      created_at: *createdAt
      updated_at: *updatedAt

  variants:
    request:
      graphql:
        query: >-
          query($after: String, $query: String) { page: productVariants(first: 200, after: $after, query: $query) {
          pageInfo { hasNextPage endCursor } nodes { id title sku price compareAtPrice createdAt updatedAt
          product { id } inventoryItem { id } } } }
    deletes: *weekly
    fields:
      product_id: { type: string, dataPath: product.id }
      inventory_item_id: { type: string, dataPath: inventoryItem.id }
      title: *string
      sku: *string
      price: *money
      compare_at_price: { <<: *money, dataPath: compareAtPrice }
      created_at: *createdAt
      updated_at: *updatedAt

  inventory_levels:
    overview: The stock of each item at each location, now.
    <<: *whole
    retriever:
      <<: *bulk
      submit:
        <<: *submit
        graphql:
          query: *run
          variables:
            query: >-
              { inventoryItems { edges { node { id inventoryLevels { edges { node { id updatedAt location { id name }
              available: quantities(names: ["available"]) { quantity } on_hand: quantities(names: ["on_hand"]) { quantity }
              } } } } } } }
    recordFilter: *nested
    fields:
      inventory_item_id: { type: string, dataPath: __parentId }
      location_id: { type: string, dataPath: location.id }
      location_name: { type: string, dataPath: location.name }
      available: { type: integer, dataPath: available.0.quantity }
      on_hand: { type: integer, dataPath: on_hand.0.quantity }
      updated_at: *updatedAt

  # These serve the nodes above, and have no tables.
  deleted_orders:
    <<: *destroyed
    request:
      graphql:
        query: *events
        variables: { query: 'action:destroy AND subject_type:ORDER AND created_at:>=''{{ cursor.start | default: "2000-01-01" }}''' }
  deleted_products:
    <<: *destroyed
    request:
      graphql:
        query: *events
        variables: { query: 'action:destroy AND subject_type:PRODUCT AND created_at:>=''{{ cursor.start | default: "2000-01-01" }}''' }
