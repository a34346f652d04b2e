services:
  factwalk:
    build:
      context: ../..
      dockerfile: examples/chatbot/Dockerfile
    command: >-
      serve --graph site.db --no-browser --host 0.0.0.0 --port 8000 --public
      --public-host chat.example.org --embed https://www.example.org --proxy 172.30.0.2
    environment:
      FACTWALK_TOKEN: ${FACTWALK_TOKEN:?Put FACTWALK_TOKEN in .env}
    volumes:
      - data:/data
      - ./factwalk.toml:/data/factwalk.toml:ro
    init: true
    restart: unless-stopped

  nginx:
    image: nginx:stable
    depends_on: [factwalk]
    ports: ["443:443"]
    networks:
      default:
        ipv4_address: 172.30.0.2
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./certificates:/etc/nginx/certificates:ro
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: 172.30.0.0/24
          ip_range: 172.30.0.128/25

volumes:
  data:
