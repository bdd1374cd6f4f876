version: "1.0"
name: GoogleAnalytics4
title: Google Analytics 4
description: Daily reports on the users, sessions, pages, events and sales of GA4 properties.
docUrl: https://developers.google.com/analytics/devguides/reporting/data/v1
x-catalog: { maturity: ALPHA }

parameters:
  ServiceAccountKey:
    requiredType: string
    isRequired: true
    label: Service account key
    description: >-
      The whole JSON file from Google Cloud → IAM & Admin → Service Accounts → Keys, in a project with the Google Analytics
      Data API enabled. Add the account's email as a Viewer in Analytics → Admin → Property access management.
  PropertyIds:
    requiredType: string
    isRequired: true
    label: Property ids
    description: The numbers from Admin → Property details, separated by commas. An id that starts with G- or UA- is not one.
  ReimportLookbackWindow:
    requiredType: number
    default: 14
    description: How many days each run reads again. Google credits key events anew for up to 12 days.

baseUrl: https://analyticsdata.googleapis.com/v1beta
authentication:
  type: jwt
  privateKey: "{{ parameters.ServiceAccountKey }}"
  tokenUrl: https://oauth2.googleapis.com/token
  scope: https://www.googleapis.com/auth/analytics.readonly
accounts: { from: "{{ parameters.PropertyIds }}", parse: { prefix: properties/ } }
# A property takes ten requests at once, from all its readers together.
concurrency: 5

# A row's values have no names: they come in the order of the request's dimensions and metrics.
x-shared:
  - &paged
    dateRanges: [{ startDate: "{{ dateWindow.start }}", endDate: "{{ dateWindow.end }}" }]
    offset: "{{ page.value | json }}"
    limit: "100000"
  - &date { name: date }
  - &byDate { dimension: { dimensionName: date } }
  - &dimension1 { type: string, dataPath: dimensionValues.1.value }
  - &dimension2 { type: string, dataPath: dimensionValues.2.value }
  - &dimension3 { type: string, dataPath: dimensionValues.3.value }
  - &count0 { type: integer, dataPath: metricValues.0.value }
  - &count1 { type: integer, dataPath: metricValues.1.value }
  - &count2 { type: integer, dataPath: metricValues.2.value }
  - &count3 { type: integer, dataPath: metricValues.3.value }
  - &count4 { type: integer, dataPath: metricValues.4.value }
  - &count5 { type: integer, dataPath: metricValues.5.value }

defaults:
  request: { method: POST, path: "/{{ account.id }}:runReport" }
  # A report with no rows has neither of these keys.
  recordSelector: { recordPath: [rows], allowMissing: true }
  pagination: { type: offset, pageSize: 100000, totalPath: [rowCount] }
  # The zone is the one whose day starts last, so that no window ends in a property's future.
  incremental: { strategy: range, step: P30D, timezone: Etc/GMT+12 }
  write: { mode: replaceWindow, dateField: date }
  errorHandler:
    responseFilters:
      # The hourly quota of tokens.
      - { httpCodes: [429], messageContains: per hour, action: RETRY, backoff: { type: constant, delayMs: 300000 } }
      - bodyMatch: { path: [metadata, samplingMetadatas, "0"] }
        action: SPLIT_WINDOW
        message: Google estimated the report from a sample
      - { bodyMatch: { path: [metadata, emptyReason] }, action: IGNORE }
      - bodyMatch: { path: [metadata, schemaRestrictionResponse, activeMetricRestrictions, "0"] }
        action: FAIL
        message: The service account may not see revenue, so Google gave zeros. Lift its data restrictions, or leave out this node.
      - bodyMatch: { path: [metadata, dataLossFromOtherRow], equals: true }
        action: PARTIAL
        message: The report has too many distinct values, so Google summed the rarest into rows named (other).
      - bodyMatch: { path: [metadata, subjectToThresholding], equals: true }
        action: PARTIAL
        message: Google may have withheld rows with few users, to protect their privacy.
  fields: { date: { type: date, format: YYYYMMDD, dataPath: dimensionValues.0.value } }

nodes:
  daily_totals:
    overview: Users cannot be summed over days, or over the rows of another report.
    request:
      body:
        <<: *paged
        dimensions: [*date]
        orderBys: [*byDate]
        metrics:
          - { name: activeUsers }
          - { name: totalUsers }
          - { name: newUsers }
          - { name: sessions }
          - { name: engagedSessions }
          - { name: screenPageViews }
          - { name: userEngagementDuration }
          - { name: keyEvents }
          - { name: totalRevenue }
    fields:
      active_users: *count0
      total_users: *count1
      new_users: *count2
      sessions: *count3
      engaged_sessions: *count4
      screen_page_views: *count5
      user_engagement_duration: { type: number, dataPath: metricValues.6.value }
      key_events: { type: number, dataPath: metricValues.7.value }
      total_revenue: { type: number, dataPath: metricValues.8.value }

  traffic_sources:
    request:
      body:
        <<: *paged
        dimensions: [*date, { name: sessionSource }, { name: sessionMedium }, { name: sessionCampaignName }]
        orderBys:
          - *byDate
          - { dimension: { dimensionName: sessionSource } }
          - { dimension: { dimensionName: sessionMedium } }
          - { dimension: { dimensionName: sessionCampaignName } }
        metrics: &sessionMetrics
          [{ name: sessions }, { name: engagedSessions }, { name: totalUsers }, { name: keyEvents }, { name: totalRevenue }]
    fields:
      session_source: *dimension1
      session_medium: *dimension2
      session_campaign_name: *dimension3
      <<: &sessionFields
        sessions: *count0
        engaged_sessions: *count1
        total_users: *count2
        key_events: { type: number, dataPath: metricValues.3.value }
        total_revenue: { type: number, dataPath: metricValues.4.value }

  channels:
    request:
      body:
        <<: *paged
        dimensions: [*date, { name: sessionDefaultChannelGroup }]
        orderBys: [*byDate, { dimension: { dimensionName: sessionDefaultChannelGroup } }]
        metrics: *sessionMetrics
    fields: { session_default_channel_group: *dimension1, <<: *sessionFields }

  landing_pages:
    request:
      body:
        <<: *paged
        dimensions: [*date, { name: landingPage }]
        orderBys: [*byDate, { dimension: { dimensionName: landingPage } }]
        metrics: *sessionMetrics
    fields: { landing_page: *dimension1, <<: *sessionFields }

  countries:
    request:
      body:
        <<: *paged
        dimensions: [*date, { name: country }]
        orderBys: [*byDate, { dimension: { dimensionName: country } }]
        metrics: *sessionMetrics
    fields: { country: *dimension1, <<: *sessionFields }

  devices:
    request:
      body:
        <<: *paged
        dimensions: [*date, { name: deviceCategory }, { name: operatingSystem }, { name: browser }]
        orderBys:
          - *byDate
          - { dimension: { dimensionName: deviceCategory } }
          - { dimension: { dimensionName: operatingSystem } }
          - { dimension: { dimensionName: browser } }
        metrics: *sessionMetrics
    fields: { device_category: *dimension1, operating_system: *dimension2, browser: *dimension3, <<: *sessionFields }

  pages:
    request:
      body:
        <<: *paged
        dimensions: [*date, { name: hostName }, { name: pagePath }]
        orderBys: [*byDate, { dimension: { dimensionName: hostName } }, { dimension: { dimensionName: pagePath } }]
        metrics: [{ name: screenPageViews }, { name: totalUsers }, { name: userEngagementDuration }]
    fields:
      host_name: *dimension1
      page_path: *dimension2
      screen_page_views: *count0
      total_users: *count1
      user_engagement_duration: { type: number, dataPath: metricValues.2.value }

  events:
    request:
      body:
        <<: *paged
        dimensions: [*date, { name: eventName }]
        orderBys: [*byDate, { dimension: { dimensionName: eventName } }]
        metrics: [{ name: eventCount }, { name: totalUsers }, { name: eventValue }]
    fields:
      event_name: *dimension1
      event_count: *count0
      total_users: *count1
      event_value: { type: number, dataPath: metricValues.2.value }

  items:
    overview: Products, for a property that sends e-commerce events.
    request:
      body:
        <<: *paged
        dimensions: [*date, { name: itemId }, { name: itemName }]
        orderBys: [*byDate, { dimension: { dimensionName: itemId } }, { dimension: { dimensionName: itemName } }]
        metrics: [{ name: itemsViewed }, { name: itemsAddedToCart }, { name: itemsPurchased }, { name: itemRevenue }]
    fields:
      item_id: *dimension1
      item_name: *dimension2
      items_viewed: *count0
      items_added_to_cart: *count1
      items_purchased: *count2
      item_revenue: { type: number, dataPath: metricValues.3.value }
